package dev.pooled.runtime.durable.claim;

import static java.util.Objects.requireNonNull;

import dev.pooled.Outcome;
import dev.pooled.runtime.config.PooledConfig;
import dev.pooled.runtime.durable.sql.ClaimTable;
import dev.pooled.runtime.durable.sql.Database;
import dev.pooled.runtime.durable.sql.ReplicaTable;
import dev.pooled.runtime.engine.Engine;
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

    private final Map<String, PoolIntake> pools = new LinkedHashMap<>();
    private final Database database;
    private final DatabaseThreads threads;
    private final ReplicaTable replicas;
    private final Heartbeat heartbeat;
    private final FailureLog log;
    private final ClaimLoop loop;

    public Replica(
            Map<String, DurableMethod> methods,
            Database database,
            AgroalDataSource application,
            DatabaseThreads threads,
            PooledConfig config) {
        String id = UUID.randomUUID().toString();
        Duration recoverAfter = config.durable().recoverAfter();
        ClaimTable table = new ClaimTable(database, id);
        methods.values().stream()
                .collect(Collectors.groupingBy(method -> method.entry().pool()))
                .forEach((pool, ofPool) -> pools.put(
                        pool,
                        new PoolIntake(
                                ofPool,
                                connectionShare(ofPool.get(0).dispatcher().engine(), application, config))));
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
                threads,
                config.durable().pollInterval());
    }

    /** A pool that nobody has sized leaves half of the connections to requests. */
    private static IntSupplier connectionShare(Engine engine, AgroalDataSource application, PooledConfig config) {
        if (requireNonNull(config.pools().get(engine.pool())).maxSize().isPresent()) {
            return () -> Integer.MAX_VALUE;
        }
        int byProfile = engine.initialLimits().maxSize();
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
        }
    }

    private void beat() {
        if (database.isSetUp()) {
            heartbeat.beat();
            loop.wake();
        }
    }

    /** The pools that have durable methods. */
    public Set<String> pools() {
        return pools.keySet();
    }

    /** Says that a call has been stored for a pool, or made due. */
    public void expect(String pool) {
        PoolIntake intake = pools.get(pool);
        if (intake != null) {
            intake.expect();
            loop.wake();
        }
    }

    /** Why this replica cannot claim, if so. */
    public Optional<String> problem() {
        return loop.problem().or(heartbeat::problem);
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
