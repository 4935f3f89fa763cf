package dev.pooled.runtime.durable;

import dev.pooled.DurableTasks;
import dev.pooled.Pools;
import dev.pooled.StoredTask;
import dev.pooled.runtime.base.TransactionState;
import dev.pooled.runtime.context.Contexts;
import dev.pooled.runtime.durable.claim.DurableMethod;
import dev.pooled.runtime.durable.claim.Replica;
import dev.pooled.runtime.durable.claim.StoredAttempt;
import dev.pooled.runtime.durable.claim.StoredTaskView;
import dev.pooled.runtime.durable.format.KeyFormat;
import dev.pooled.runtime.durable.format.StoredCall;
import dev.pooled.runtime.durable.sql.Database;
import dev.pooled.runtime.durable.sql.StoredTasks;
import dev.pooled.runtime.durable.sql.TaskFilter;
import dev.pooled.runtime.durable.sql.TaskRow;
import dev.pooled.runtime.invoke.DurableCatalog;
import io.quarkus.runtime.BlockingOperationControl;
import io.quarkus.runtime.BlockingOperationNotAllowedException;
import jakarta.enterprise.context.ApplicationScoped;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The application's way to the stored tasks. */
@ApplicationScoped
public class DurableTasksBean implements DurableTasks {

    /** Callers that use the extension's own connections at once. The others are for claims, heartbeats and meters. */
    private static final int CALLERS = 3;

    private final DurableRuntime runtime;
    private final Pools pools;
    private final Semaphore callers = new Semaphore(CALLERS, true);

    DurableTasksBean(DurableRuntime runtime, Pools pools) {
        this.runtime = runtime;
        this.pools = pools;
    }

    @Override
    public StoredQuery query() {
        return new StoredQuery(this, table -> TaskFilter.ALL, true);
    }

    private StoredQuery apartFromTransaction(String pool) {
        return new StoredQuery(this, table -> TaskFilter.ALL, false).pool(pool);
    }

    @Override
    public long count(String pool, StoredTask.State state) {
        return apartFromTransaction(pool).state(state).count();
    }

    @Override
    public List<StoredTask> list(String pool, StoredTask.State state, int limit) {
        return apartFromTransaction(pool).state(state).list(limit);
    }

    @Override
    public boolean retry(String pool, String id) {
        return apartFromTransaction(pool).id(id).retry() > 0;
    }

    @Override
    public boolean delete(String pool, String id) {
        return apartFromTransaction(pool).id(id).delete() > 0;
    }

    @Override
    public boolean cancel(String method, @Nullable Object key) {
        requireWorkerThread();
        Contexts contexts = runtime.contexts();
        Map<String, Map<String, String>> own = contexts.separating(contexts.store());
        StoredQuery calls = query().method(method);
        long deleted = calls.duplicatesOf(KeyFormat.duplicateHashOf(method, hashOf(key), own))
                .delete();
        if (key == null) {
            // A call that joins no line has no hash, so that storing it costs nothing more.
            deleted += calls.noKey()
                    .change(
                            StoredTasks.Change.Plain.DELETE,
                            data -> own.equals(contexts.separating(
                                    StoredCall.parseIfPossible(data).context())));
        }
        // A call that was stored while the method still had a key is cancelled by that.
        DurableMethod known = runtime.methods().get(method);
        if (deleted == 0 && key != null && known != null && !known.hasKey()) {
            throw new IllegalArgumentException(
                    method + " has no @PoolKey, so its calls are cancelled with the key null.");
        }
        return deleted > 0;
    }

    @Override
    public Optional<StoredTask> current() {
        return StoredAttempt.current();
    }

    // For queries

    /** A task is in the pool that its method has in this build, or else in the one that it was stored for, even if that is gone. */
    List<String> methodsOf(String pool, StoredTasks table) {
        Map<String, DurableMethod> known = runtime.methods();
        List<String> methods = Stream.concat(
                        known.values().stream()
                                .filter(method -> method.entry().pool().equals(pool))
                                .map(DurableMethod::id),
                        table.methodIds().stream().filter(id -> !known.containsKey(id) && table.wasStoredFor(id, pool)))
                .toList();
        if (methods.isEmpty()) {
            // This throws for a misspelt pool.
            pools.get(pool);
        }
        return methods;
    }

    String requireMethod(String id, StoredTasks table) {
        if (!runtime.methods().containsKey(id) && !table.methodIds().contains(id)) {
            throw DurableCatalog.noSuchMethod(id, runtime.methods().keySet());
        }
        return id;
    }

    String hashOf(@Nullable Object key) {
        return runtime.keys().hashOf(key);
    }

    StoredTask viewOf(TaskRow row) {
        return new StoredTaskView(row, runtime.methods().get(row.method()));
    }

    <T> T withTable(boolean joinsTransaction, Function<StoredTasks, T> work) {
        requireWorkerThread();
        Database database = runtime.database();
        if (isInTransaction(joinsTransaction)) {
            try (Connection connection = runtime.application().getConnection()) {
                return work.apply(new StoredTasks(database, connection));
            } catch (SQLException e) {
                throw CallStore.failedInTransaction("Stored tasks could not be reached", e);
            }
        }
        callers.acquireUninterruptibly();
        try {
            return work.apply(new StoredTasks(database, null));
        } finally {
            callers.release();
        }
    }

    private boolean isInTransaction(boolean joinsTransaction) {
        return joinsTransaction && runtime.contexts().transactions().current() != TransactionState.NONE;
    }

    /** Has this replica act on a change as soon as that has committed. */
    void announce(boolean joinsTransaction, Set<String> wokenPools, boolean anyDue) {
        Replica replica = runtime.replica();
        Runnable action = () -> {
            wokenPools.forEach(pool -> replica.expectKeyed(pool, false));
            if (anyDue) {
                replica.pools().forEach(replica::expect);
            }
        };
        if (isInTransaction(joinsTransaction)) {
            runtime.contexts().transactions().whenEnded(committed -> {
                if (committed) {
                    action.run();
                }
            });
        } else {
            action.run();
        }
    }

    private static void requireWorkerThread() {
        if (!BlockingOperationControl.isBlockingAllowed()) {
            throw new BlockingOperationNotAllowedException(
                    "DurableTasks waits for the database. Call it from a worker thread.");
        }
    }
}
