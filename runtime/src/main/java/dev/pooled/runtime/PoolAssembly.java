package dev.pooled.runtime;

import dev.pooled.RejectionHandler;
import dev.pooled.RejectionPolicy;
import dev.pooled.runtime.config.PoolCatalog;
import dev.pooled.runtime.config.PoolSettings;
import dev.pooled.runtime.config.Settings;
import dev.pooled.runtime.config.SettingsReader;
import dev.pooled.runtime.context.Contexts;
import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.lifecycle.Drain;
import dev.pooled.runtime.monitor.LimitsReloader;
import dev.pooled.runtime.monitor.Monitor;
import dev.pooled.runtime.monitor.WatchedPool;
import dev.pooled.runtime.task.Dispatcher;
import dev.pooled.runtime.task.Events;
import dev.pooled.runtime.task.FailureReports;
import dev.pooled.runtime.task.TaskTimer;
import dev.pooled.runtime.task.Timekeeping;
import io.quarkus.arc.ArcContainer;
import io.quarkus.runtime.LaunchMode;
import io.quarkus.runtime.ShutdownContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.eclipse.microprofile.config.Config;
import org.jboss.logging.Logger;

/** Builds the pools from the configuration and the application's beans. */
final class PoolAssembly {

    private static final Logger LOG = Logger.getLogger(PoolAssembly.class);

    private final ArcContainer container;
    private final Config config;
    private final PoolCatalog catalog;
    private final PoolBeans beans;
    private final int processors = Runtime.getRuntime().availableProcessors();

    PoolAssembly(ArcContainer container, Config config, PoolCatalog catalog) {
        this.container = container;
        this.config = config;
        this.catalog = catalog;
        this.beans = new PoolBeans(container);
    }

    PoolRegistry assemble(ShutdownContext shutdown) {
        Settings settings = SettingsReader.read(
                config, catalog, processors, pool -> beans.handlerOf(pool).isPresent());
        SettingsReader.warnings(config, catalog, settings).forEach(LOG::warn);

        Contexts contexts = new Contexts(container);
        Events events = new Events(container);
        ServiceThreads services = new ServiceThreads(contexts);
        shutdown.addShutdownTask(services::close);
        FailureReports failures = new FailureReports(services, events, contexts, settings.monitorInterval());
        List<Timekeeping> timekeepers = container.select(Timekeeping.class).stream()
                .filter(keeper -> settings.metricsEnabled() || !keeper.publishesMetrics())
                .toList();

        List<ManagedPool> pools = new ArrayList<>();
        for (PoolSettings pool : settings.pools()) {
            Engine engine = new Engine(pool.engine(), services, WorkerThreads.of(pool));
            TaskTimer timer =
                    timekeepers.stream().map(keeper -> keeper.watch(engine)).reduce(TaskTimer.NONE, TaskTimer::and);
            RejectionHandler handler = beans.handlerOf(pool.name()).orElse((task, stats) -> RejectionPolicy.ABORT);
            Dispatcher dispatcher =
                    new Dispatcher(engine, handler, contexts, beans.decoratorsOf(pool.name()), failures, timer);
            pools.add(new ManagedPool(
                    dispatcher, new WatchedPool(engine, dispatcher.stalls(), pool, processors, services::now)));
        }

        Consumer<Object> announcer = event -> contexts.blank().run(() -> events.fire(event));
        List<WatchedPool> watched = pools.stream().map(ManagedPool::watched).toList();
        Monitor monitor = new Monitor(watched, alert -> services.handOff(() -> announcer.accept(alert)));
        Drain drain = new Drain(drainTimeouts(watched), announcer);
        PoolRegistry registry = new PoolRegistry(pools, catalog.defaultPool(), timekeepers, shutdown, () -> {
            pools.forEach(pool -> pool.dispatcher().expectDrain());
            drain.run();
            failures.flush();
            services.close();
        });
        // A start that fails fires no ShutdownEvent.
        shutdown.addShutdownTask(registry::stop);

        if (!settings.reloadInterval().isZero()) {
            LimitsReloader reloader =
                    new LimitsReloader(watched, catalog, config, settings.reloadFile(), processors, services::now);
            reloader.run();
            services.repeat("reload", settings.reloadInterval(), reloader);
        }
        services.repeat("monitor", settings.monitorInterval(), monitor::check);
        if (!settings.statusLogInterval().isZero()) {
            services.repeat("monitor", settings.statusLogInterval(), monitor::logStatus);
        }
        watched.stream()
                .filter(pool -> pool.settings().prestart())
                .forEach(pool -> pool.engine().prestart());
        return registry;
    }

    private static Map<Engine, Duration> drainTimeouts(List<WatchedPool> pools) {
        Map<Engine, Duration> timeouts = new LinkedHashMap<>();
        for (WatchedPool pool : pools) {
            Duration timeout = pool.settings().drainTimeout();
            boolean hurry =
                    LaunchMode.current() == LaunchMode.DEVELOPMENT && timeout.compareTo(Drain.DEV_MODE_TIMEOUT) > 0;
            timeouts.put(pool.engine(), hurry ? Drain.DEV_MODE_TIMEOUT : timeout);
        }
        return timeouts;
    }
}
