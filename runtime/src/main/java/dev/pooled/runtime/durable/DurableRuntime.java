package dev.pooled.runtime.durable;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.pooled.PoolDraining;
import dev.pooled.PoolStopped;
import dev.pooled.Pools;
import dev.pooled.runtime.config.PooledConfig;
import dev.pooled.runtime.engine.Texts;
import dev.pooled.runtime.invoke.Dispatchers;
import dev.pooled.runtime.invoke.DurableCalls;
import dev.pooled.runtime.invoke.DurableCatalog;
import dev.pooled.runtime.invoke.PooledMethod;
import dev.pooled.runtime.pool.Body;
import dev.pooled.runtime.threads.ServiceThreads;
import io.agroal.api.AgroalDataSource;
import io.quarkus.arc.ClientProxy;
import io.quarkus.runtime.StartupEvent;
import io.smallrye.config.SmallRyeConfig;
import jakarta.annotation.PreDestroy;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Reception;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Default;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.literal.NamedLiteral;
import jakarta.inject.Singleton;
import java.lang.reflect.Method;
import java.time.Clock;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.logging.Logger;

/** Puts the parts together, and starts and stops them with the application. */
@Singleton
public class DurableRuntime implements DurableCalls {

    private static final Logger LOG = Logger.getLogger(DurableRuntime.class);

    private static final long STOP_WAIT_SECONDS = 5;

    private final Clock clock = Clock.systemUTC();
    private final Map<String, DurableMethod> methods = new LinkedHashMap<>();
    private final Set<String> runningPools = ConcurrentHashMap.newKeySet();
    private final Set<String> warnedOf = ConcurrentHashMap.newKeySet();
    private final PooledConfig.Durable settings;
    private final ServiceThreads threads;
    private final AgroalDataSource connections;
    private final TaskTable table;
    private final Claims claims;
    private final Claimer claimer;
    private final StoredTasks stored;

    /** Held while the heartbeat thread uses the database, which an interrupt at shutdown must not strike. */
    private final Lock beating = new ReentrantLock();

    private volatile boolean stopped;

    DurableRuntime(
            DurableCatalog catalog,
            Dispatchers dispatchers,
            Pools pools,
            ObjectMapper applicationMapper,
            @Any Instance<AgroalDataSource> sources) {
        this.settings = ConfigProvider.getConfig()
                .unwrap(SmallRyeConfig.class)
                .getConfigMapping(PooledConfig.class)
                .durable();
        ObjectMapper mapper = CallFormat.adapt(ClientProxy.unwrap(applicationMapper));
        catalog.methods().forEach(entry -> methods.put(entry.id(), new DurableMethod(entry, dispatchers, mapper)));
        pools.all().forEach(pool -> runningPools.add(pool.name()));
        Instance.Handle<AgroalDataSource> application = sources.select(
                        catalog.dataSource() == null ? Default.Literal.INSTANCE : NamedLiteral.of(catalog.dataSource()))
                .getHandle();
        this.connections = OwnConnections.like(application);
        Dialect dialect;
        try {
            dialect = Schema.ensure(connections, settings.createTables());
        } catch (RuntimeException e) {
            connections.close();
            throw e;
        }
        Sql own = new Sql(connections);
        this.threads = dispatchers.dispatcherOf("").threads();
        this.table = new TaskTable(new Sql(application.get()), own, clock);
        this.claims = new Claims(connections, dialect, clock);
        this.claimer = new Claimer(methods.values(), table, claims, clock, threads, settings.pollInterval());
        this.stored = new StoredTasks(
                catalog.methods().stream()
                        .collect(Collectors.toMap(DurableCatalog.Entry::id, DurableCatalog.Entry::pool)),
                own,
                dialect,
                clock);
    }

    @Override
    public PooledMethod of(Method method) {
        return methods.values().stream()
                .filter(durable -> durable.method.equals(method))
                .map(durable -> new Storing(durable, table, claimer, clock))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        Body.nameOf(method) + " is durable, but its class is no bean. Give it a scope."));
    }

    StoredTasks stored() {
        return stored;
    }

    /** Has a method's calls looked for at once. */
    void expect(String id) {
        Optional.ofNullable(methods.get(id)).ifPresent(method -> claimer.expect(method, clock.instant()));
    }

    /** Last, so that no stored task runs before the application has finished starting. */
    void start(@Observes @Priority(Integer.MAX_VALUE) StartupEvent event) {
        Heartbeats heartbeats = new Heartbeats(methods, claimer, claims, table, clock, settings.recoverAfter());
        warnOfUnknownMethods();
        repeat(heartbeats.interval(), heartbeats::beat);
        repeat(settings.recoverAfter(), this::warnOfUnknownMethods);
        claimer.start();
    }

    private void repeat(Duration interval, Runnable action) {
        threads.repeat("heartbeat", interval, () -> {
            beating.lock();
            try {
                if (!stopped) {
                    action.run();
                }
            } catch (RuntimeException e) {
                // The claimer reports an outage, once.
                LOG.debug("Durable tasks missed a heartbeat", e);
            } finally {
                beating.unlock();
            }
        });
    }

    private void warnOfUnknownMethods() {
        for (String id : stored.poolsByMethod().keySet()) {
            if (!methods.containsKey(id) && warnedOf.add(id)) {
                LOG.warnf(
                        "There are stored calls of %s, which this build has no method for. They wait for a build that has. "
                                + "If the method was renamed, give it that id.",
                        Texts.forLog(id));
            }
        }
    }

    void stopClaiming(@Observes(notifyObserver = Reception.IF_EXISTS) EarlyStop event) {
        claimer.stopClaiming();
    }

    /** Not every end of an application comes by SIGTERM. */
    void stopClaiming(@Observes(notifyObserver = Reception.IF_EXISTS) @Priority(Integer.MIN_VALUE) PoolDraining event) {
        claimer.stopClaiming();
    }

    void stop(@Observes(notifyObserver = Reception.IF_EXISTS) @Priority(Integer.MIN_VALUE) PoolStopped event)
            throws InterruptedException {
        claimer.giveBackAll(event.pool());
        if (runningPools.remove(event.pool()) && runningPools.isEmpty()) {
            claimer.stop();
            stopped = true;
            if (beating.tryLock(STOP_WAIT_SECONDS, SECONDS)) {
                beating.unlock();
            }
        }
    }

    @PreDestroy
    void close() {
        connections.close();
    }
}
