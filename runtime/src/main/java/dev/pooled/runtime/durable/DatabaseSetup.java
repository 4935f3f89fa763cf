package dev.pooled.runtime.durable;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.pooled.runtime.base.Alarm;
import dev.pooled.runtime.config.PooledConfig;
import dev.pooled.runtime.durable.claim.DatabaseThreads;
import dev.pooled.runtime.durable.sql.Database;
import dev.pooled.runtime.durable.sql.MethodTable;
import dev.pooled.runtime.durable.sql.SetupException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Sets the database up in the background, again and again until that works, so that an application can start without it. */
final class DatabaseSetup {

    private static final long RETRY_NANOS = SECONDS.toNanos(1);

    /** Longer than a migration goes on trying to get its lock. */
    private static final long CALLERS_PATIENCE_SECONDS = 60;

    private final Database database;
    private final MethodTable methods;
    private final PooledConfig.Durable settings;
    private final DatabaseThreads threads;
    private final Alarm alarm;

    /** The try that is under way, or else the next. */
    private volatile CompletableFuture<Boolean> round = new CompletableFuture<>();

    private volatile @Nullable RuntimeException failure;

    DatabaseSetup(Database database, MethodTable methods, PooledConfig.Durable settings, DatabaseThreads threads) {
        this.database = database;
        this.methods = methods;
        this.settings = settings;
        this.threads = threads;
        this.alarm = threads.newAlarm(DatabaseThreads.HEARTBEAT, this::trySetUp);
    }

    private void trySetUp() {
        CompletableFuture<Boolean> current = round;
        try {
            if (!database.isSetUp()) {
                database.setUp(settings.schema().orElse(null), settings.createTables());
                methods.register();
                database.open();
            }
            current.complete(true);
        } catch (InterruptedException stopping) {
            current.completeExceptionally(stopping);
        } catch (RuntimeException e) {
            failure = e;
            round = new CompletableFuture<>();
            current.completeExceptionally(e);
            alarm.ringBy(threads.now() + RETRY_NANOS);
        }
    }

    /**
     * Returns when the database has been set up.
     *
     * @throws IllegalStateException if one more try fails. It is a {@link SetupException} if waiting cannot help
     */
    void await() {
        if (database.isSetUp()) {
            return;
        }
        CompletableFuture<Boolean> current = round;
        alarm.ringBy(0);
        try {
            current.get(threads.isStopped() ? 0 : CALLERS_PATIENCE_SECONDS, SECONDS);
        } catch (ExecutionException e) {
            Throwable cause = requireNonNull(e.getCause());
            throw cause instanceof SetupException
                    ? new SetupException(String.valueOf(cause.getMessage()), cause.getCause())
                    : new IllegalStateException(cause.getMessage(), cause);
        } catch (TimeoutException e) {
            throw new IllegalStateException("The tables of durable tasks have not been set up yet", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while the tables of durable tasks were being set up", e);
        }
    }

    /** Why the database has not been set up, if so. */
    Optional<String> problem() {
        RuntimeException last = failure;
        return database.isSetUp()
                ? Optional.empty()
                : Optional.of(last == null ? "its tables are still being set up" : String.valueOf(last.getMessage()));
    }
}
