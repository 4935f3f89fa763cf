package dev.pooled.runtime.durable.claim;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.pooled.Outcome;
import dev.pooled.runtime.base.Alarm;
import dev.pooled.runtime.config.PooledConfig;
import dev.pooled.runtime.durable.sql.ClaimTable;
import dev.pooled.runtime.durable.sql.Database;
import dev.pooled.runtime.durable.sql.DatabaseException;
import dev.pooled.runtime.durable.sql.KeyTable;
import dev.pooled.runtime.durable.sql.RateTable;
import dev.pooled.runtime.durable.sql.ReplicaTable;
import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.pool.ManagedPool;
import dev.pooled.runtime.pool.PoolRegistry;
import io.agroal.api.AgroalDataSource;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;

/** This process as one of those that run stored tasks. It puts the parts of the package together. */
public final class Replica {

    private static final Logger LOG = Logger.getLogger(Replica.class);

    private static final Duration STOP_PATIENCE = Duration.ofSeconds(5);
    private static final long SHORTEST_WAIT_NANOS = MILLISECONDS.toNanos(5);
    private static final long LONGEST_WAIT_NANOS = MILLISECONDS.toNanos(250);

    private final Map<String, PoolIntake> pools = new LinkedHashMap<>();
    private final Database database;
    private final DatabaseThreads threads;
    private final ReplicaTable replicas;
    private final Heartbeat heartbeat;
    private final FailureLog log;
    private final ClaimTable table;
    private final KeyTurns keys;
    private final Duration recoverAfter;
    private final ClaimLoop loop;

    /** One that has no methods, or is no worker, does nothing. */
    public Replica(
            Map<String, DurableMethod> methods,
            Database database,
            AgroalDataSource application,
            DatabaseThreads threads,
            PoolRegistry registry,
            PooledConfig config) {
        String id = UUID.randomUUID().toString();
        this.recoverAfter = config.durable().recoverAfter();
        this.table = new ClaimTable(database, id);
        methods.values().stream()
                .filter(method -> config.durable().worker())
                .collect(Collectors.groupingBy(method -> method.entry().pool()))
                .forEach((name, ofPool) -> {
                    ManagedPool pool = registry.get(name);
                    SharedRate rate = new SharedRate(new RateTable(database, name), pool::sharedInterval, threads::now);
                    pools.put(name, new PoolIntake(ofPool, connectionShare(pool, application, config), rate));
                });
        Map<String, Integer> maxRunning = pools.keySet().stream()
                .collect(Collectors.toMap(
                        pool -> pool,
                        pool -> requireNonNull(config.pools().get(pool))
                                .perKey()
                                .maxRunning()));
        this.keys = new KeyTurns(new KeyTable(database), methods, pools, maxRunning, threads::now);
        this.database = database;
        this.threads = threads;
        this.replicas = new ReplicaTable(database, id);
        this.heartbeat = new Heartbeat(replicas, threads::now, recoverAfter);
        this.log = new FailureLog(threads::now);
        this.loop = new ClaimLoop(
                pools.values(),
                new StoredAttempt.Services(table, application, log),
                heartbeat,
                new Takeovers(table, methods, recoverAfter),
                keys,
                threads,
                config.durable().pollInterval());
    }

    /** A pool that nobody has sized leaves half of the connections to requests. */
    private static IntSupplier connectionShare(ManagedPool pool, AgroalDataSource application, PooledConfig config) {
        Engine engine = pool.engine();
        if (requireNonNull(config.pools().get(engine.pool())).maxSize().isPresent()) {
            return () -> Integer.MAX_VALUE;
        }
        int byProfile = pool.settings().engine().limits().maxSize();
        return () -> engine.snapshot().limits().maxSize() == byProfile
                ? Math.max(
                        application
                                        .getConfiguration()
                                        .connectionPoolConfiguration()
                                        .maxSize()
                                / 2,
                        1)
                : Integer.MAX_VALUE;
    }

    /** Begins to claim, as soon as the database has been set up. */
    public void start() {
        if (!pools.isEmpty()) {
            threads.repeat(DatabaseThreads.HEARTBEAT, Duration.ofNanos(heartbeat.intervalNanos()), this::beat);
            threads.repeat(DatabaseThreads.QUERIES, recoverAfter.multipliedBy(2), this::sweep);
        }
    }

    private void beat() {
        if (database.isSetUp()) {
            heartbeat.beat();
            loop.wake();
            heartbeat.forgetOldBeats();
        }
    }

    private void sweep() {
        try {
            if (heartbeat.hasBegun()) {
                keys.sweep();
            }
        } catch (DatabaseException e) {
            // An outage is reported by the claims.
            LOG.debug("Could not look for keys that wait in vain", e);
        }
    }

    /** Whether the last look at a pool found no room for its stored tasks. */
    public boolean lacksRoom(String pool) {
        PoolIntake intake = pools.get(pool);
        return intake != null && intake.lacksRoom();
    }

    /** How long to wait before looking for retries again. A pool that cannot claim has nothing to wait for. */
    public long untilNextRetry(String name, long within) {
        PoolIntake pool = pools.get(name);
        if (pool == null
                || pool.isPaused()
                || threads.isStopped()
                || !database.isSetUp()
                || loop.problem().isPresent()) {
            return Alarm.NEVER;
        }
        long wait;
        try {
            wait = table.untilNextRetry(pool.methodIds(), pool.expectsTasks())
                    .map(NANOSECONDS::convert)
                    .orElse(Alarm.NEVER);
        } catch (DatabaseException outage) {
            return Alarm.NEVER;
        }
        if (wait == 0) {
            pool.poll();
            loop.wake();
        }
        // The row may be deleted meanwhile, so a long wait is made in steps.
        return wait > Math.max(within, 0)
                ? Alarm.NEVER
                : Math.min(Math.max(wait, SHORTEST_WAIT_NANOS), LONGEST_WAIT_NANOS);
    }

    /** The pools whose stored tasks this replica runs. */
    public Set<String> pools() {
        return pools.keySet();
    }

    /** Says that a call with no key has been stored. */
    public void expect(String pool, String method) {
        PoolIntake intake = pools.get(pool);
        if (intake != null) {
            intake.scope.expect(method);
        }
        expect(pool);
    }

    /** Says that tasks of a pool have been made due. */
    public void expect(String pool) {
        PoolIntake intake = pools.get(pool);
        if (intake != null) {
            intake.expect();
            loop.wake();
        }
    }

    /** Says that a key of a pool has been woken, maybe by a call that is not due yet. */
    public void expectKeyed(String pool, boolean maybeLater) {
        if (!pools.isEmpty()) {
            if (maybeLater) {
                keys.expectLater();
            }
            keys.wake(pool);
            expect(pool);
            loop.wake();
        }
    }

    /** Why this replica cannot claim, if so. */
    public Optional<String> problem() {
        return pools.isEmpty() ? Optional.empty() : loop.problem().or(heartbeat::problem);
    }

    /** Logs the repeated failures since the last call. */
    public void summarizeFailures() {
        log.summarize();
    }

    /** Claims nothing more, and gives back what has not started. */
    public void stopClaiming() {
        pools.values().forEach(PoolIntake::close);
    }

    /** Writes the last ends, once the pools have stopped. A task that is still in its body keeps its claim. */
    public void stop() throws InterruptedException {
        held().forEach(attempt -> attempt.ended(Outcome.ABANDONED, null));
        threads.stop(
                () -> {
                    loop.finish();
                    if (heartbeat.hasBegun() && held().isEmpty()) {
                        replicas.leave();
                    }
                },
                STOP_PATIENCE);
        log.summarize();
        List<StoredAttempt> left = held();
        if (!left.isEmpty()) {
            long running = left.stream().filter(StoredAttempt::isInBody).count();
            LOG.warnf(
                    "%d durable tasks are still running despite the interrupt, and the ends of %d could not be recorded. "
                            + "They will be taken over after quarkus.pooled.durable.recover-after.",
                    running, left.size() - running);
        }
    }

    private List<StoredAttempt> held() {
        return pools.values().stream().flatMap(pool -> pool.held().stream()).toList();
    }
}
