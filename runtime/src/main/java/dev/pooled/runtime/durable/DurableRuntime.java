package dev.pooled.runtime.durable;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.pooled.Pool;
import dev.pooled.PoolDraining;
import dev.pooled.PoolStopped;
import dev.pooled.runtime.base.Texts;
import dev.pooled.runtime.config.PooledConfig;
import dev.pooled.runtime.context.Contexts;
import dev.pooled.runtime.durable.claim.DatabaseThreads;
import dev.pooled.runtime.durable.claim.DurableMethod;
import dev.pooled.runtime.durable.claim.Replica;
import dev.pooled.runtime.durable.format.KeyFormat;
import dev.pooled.runtime.durable.format.Mappers;
import dev.pooled.runtime.durable.sql.Database;
import dev.pooled.runtime.durable.sql.DatabaseException;
import dev.pooled.runtime.durable.sql.Dialect;
import dev.pooled.runtime.durable.sql.MethodTable;
import dev.pooled.runtime.durable.sql.SetupException;
import dev.pooled.runtime.durable.sql.StoredTasks;
import dev.pooled.runtime.durable.sql.TaskCensus;
import dev.pooled.runtime.durable.sql.TaskTable;
import dev.pooled.runtime.invoke.DurableCalls;
import dev.pooled.runtime.invoke.DurableCatalog;
import dev.pooled.runtime.invoke.MethodSettings;
import dev.pooled.runtime.invoke.PooledMethod;
import dev.pooled.runtime.pool.PoolRegistry;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.AgroalPoolInterceptor;
import io.quarkus.arc.Arc;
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
import jakarta.inject.Named;
import jakarta.inject.Singleton;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.logging.Logger;

/** Puts the parts together, and starts and stops them with the application. */
@Singleton
public class DurableRuntime implements DurableCalls {

    private static final Logger LOG = Logger.getLogger(DurableRuntime.class);

    /** A build whose replicas have missed this many reviews of their methods is taken to be gone. */
    private static final int REVIEWS_UNTIL_FORGOTTEN = 10;

    /** After an outage the other builds are unseen too, and get the time of this many reviews to say that they are running. */
    private static final int REVIEWS_BEFORE_FORGETTING = 3;

    private final Map<String, DurableMethod> methods = new LinkedHashMap<>();
    private final Set<String> runningPools = ConcurrentHashMap.newKeySet();
    private final Set<String> warnedOf = ConcurrentHashMap.newKeySet();
    private final PooledConfig config;
    private final PoolRegistry pools;
    private final DatabaseThreads threads;
    private final Database database;
    private final MethodTable methodTable;
    private final DatabaseSetup setup;
    private final Replica replica;
    private final CallStore store;
    private final AgroalDataSource application;
    private final KeyFormat keys;
    private final StoredFigures figures;

    /** Used by the thread of the reviews alone. */
    private int reviewsInARow;

    DurableRuntime(
            DurableCatalog catalog,
            PoolRegistry pools,
            Instance<ObjectMapper> applicationMapper,
            @Any Instance<AgroalDataSource> sources) {
        this.config = ConfigProvider.getConfig().unwrap(SmallRyeConfig.class).getConfigMapping(PooledConfig.class);
        this.pools = pools;
        Mappers mappers = new Mappers(() -> ClientProxy.unwrap(applicationMapper.get()));
        catalog.methods().forEach(entry -> methods.put(entry.id(), new DurableMethod(entry, pools, mappers)));
        pools.all().forEach(pool -> runningPools.add(pool.name()));
        Instance.Handle<AgroalDataSource> source = sources.select(
                        catalog.dataSource() == null ? Default.Literal.INSTANCE : NamedLiteral.of(catalog.dataSource()))
                .getHandle();
        this.keys = new KeyFormat(mappers);
        this.application = ClientProxy.unwrap(source.get());
        this.threads = new DatabaseThreads(pools.threads());
        this.database =
                new Database(Dialect.of(catalog.databaseKind(), application), application, interceptorsOf(source));
        this.methodTable = new MethodTable(
                database,
                methods.values().stream()
                        .filter(DurableMethod::waitsInLine)
                        .collect(Collectors.toMap(
                                DurableMethod::id, method -> method.entry().pool())));
        this.setup = new DatabaseSetup(database, methodTable, config.durable(), threads);
        this.replica = new Replica(methods, database, application, threads, pools, config);
        this.store = new CallStore(setup, new TaskTable(database), keys, application, replica);
        TaskCensus census = new TaskCensus(
                database,
                methods.values().stream()
                        .collect(Collectors.toMap(
                                DurableMethod::id,
                                method -> new TaskCensus.Known(
                                        method.entry().pool(), MethodSettings.signatureOf(method.method())))));
        this.figures = new StoredFigures(
                () -> {
                    setup.await();
                    return census.figures();
                },
                threads);
    }

    /** The data source cannot be asked, because it throws if it has none. */
    private static List<AgroalPoolInterceptor> interceptorsOf(Instance.Handle<AgroalDataSource> source) {
        Annotation[] qualifiers = source.getBean().getQualifiers().stream()
                .filter(qualifier -> !(qualifier instanceof Named))
                .toArray(Annotation[]::new);
        return Arc.container().select(AgroalPoolInterceptor.class, qualifiers).stream()
                .toList();
    }

    @Override
    public PooledMethod of(Method method) {
        return methods.values().stream()
                .filter(durable -> durable.method().equals(method))
                .map(store::intercept)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        MethodSettings.nameOf(method) + " is durable, but its class is no bean. Give it a scope."));
    }

    /** Waits until it has been set up. */
    Database database() {
        setup.await();
        return database;
    }

    Map<String, DurableMethod> methods() {
        return methods;
    }

    AgroalDataSource application() {
        return application;
    }

    KeyFormat keys() {
        return keys;
    }

    Contexts contexts() {
        return pools.getOrDefault("").contexts();
    }

    StoredFigures figures() {
        return figures;
    }

    Replica replica() {
        return replica;
    }

    /** Last, so that no stored task runs before the application has finished starting. */
    void start(@Observes @Priority(Integer.MAX_VALUE) StartupEvent event) {
        try {
            setup.await();
        } catch (SetupException e) {
            throw e;
        } catch (IllegalStateException e) {
            LOG.warn("Durable tasks cannot use their database yet, and will begin when they can", e);
        }
        replica.start();
        for (Pool pool : pools.all()) {
            pools.get(pool.name()).setStored(new PoolBacklog(pool.name(), replica, figures, this::problem));
        }
        threads.repeat(DatabaseThreads.QUERIES, config.durable().recoverAfter(), this::reviewMethods);

        pools.threads().repeat("monitor", config.monitorInterval(), this::report);
    }

    private Optional<String> problem() {
        return threads.isStopped() || replica.pools().isEmpty()
                ? Optional.empty()
                : setup.problem().or(replica::problem).map(Texts::forLog);
    }

    private void report() {
        replica.summarizeFailures();
        problem().ifPresent(problem -> LOG.warnf("This replica cannot claim durable tasks: %s", problem));
    }

    private void reviewMethods() {
        try {
            if (database.isSetUp()) {
                methodTable.register();
                warnOfUnknownMethods();
                if (++reviewsInARow >= REVIEWS_BEFORE_FORGETTING) {
                    methodTable.forgetUnseen(config.durable().recoverAfter().multipliedBy(REVIEWS_UNTIL_FORGOTTEN));
                }
            }
        } catch (DatabaseException e) {
            reviewsInARow = 0;
            // An outage is reported by the claims.
            LOG.debug("Could not review the methods of stored calls", e);
        }
    }

    private void warnOfUnknownMethods() {
        for (String id : new StoredTasks(database, null).methodIds()) {
            if (!methods.containsKey(id) && warnedOf.add(id)) {
                LOG.warnf(
                        "There are stored calls of %s, which this build has no method for. They wait for a build that has. "
                                + "If the method was renamed, give it that id.",
                        Texts.forLog(id));
            }
        }
    }

    void stopClaiming(@Observes(notifyObserver = Reception.IF_EXISTS) EarlyStop event) {
        replica.stopClaiming();
    }

    /** Not every end of an application comes by SIGTERM. */
    void stopClaiming(@Observes(notifyObserver = Reception.IF_EXISTS) @Priority(Integer.MIN_VALUE) PoolDraining event) {
        replica.stopClaiming();
    }

    void stop(@Observes(notifyObserver = Reception.IF_EXISTS) @Priority(Integer.MIN_VALUE) PoolStopped event)
            throws InterruptedException {
        if (runningPools.remove(event.pool()) && runningPools.isEmpty()) {
            replica.stop();
        }
    }

    @PreDestroy
    void close() {
        database.close();
    }
}
