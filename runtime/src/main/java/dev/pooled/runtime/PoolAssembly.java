package dev.pooled.runtime;

import dev.pooled.RejectionHandler;
import dev.pooled.RejectionPolicy;
import dev.pooled.runtime.config.PoolCatalog;
import dev.pooled.runtime.config.PoolSettings;
import dev.pooled.runtime.config.Settings;
import dev.pooled.runtime.config.SettingsReader;
import dev.pooled.runtime.context.Contexts;
import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.engine.WaitGraph;
import dev.pooled.runtime.lifecycle.Drain;
import dev.pooled.runtime.monitor.Monitor;
import dev.pooled.runtime.pool.ManagedPool;
import dev.pooled.runtime.pool.Outcomes;
import dev.pooled.runtime.pool.PoolRegistry;
import dev.pooled.runtime.pool.TaskTimer;
import dev.pooled.runtime.pool.Timekeeping;
import dev.pooled.runtime.reload.LimitsReloader;
import dev.pooled.runtime.report.Events;
import dev.pooled.runtime.report.FailureReports;
import dev.pooled.runtime.report.UnreadFailures;
import dev.pooled.runtime.threads.CallbackThreads;
import dev.pooled.runtime.threads.ServiceThreads;
import dev.pooled.runtime.threads.WorkerThreads;
import io.quarkus.arc.ArcContainer;
import io.quarkus.runtime.LaunchMode;
import io.quarkus.runtime.ShutdownContext;
import io.smallrye.config.SmallRyeConfig;
import java.time.Duration;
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
    private final SmallRyeConfig config;
    private final PoolCatalog catalog;
    private final PoolBeans beans;
    private final WaitGraph waits = new WaitGraph();

    PoolAssembly(ArcContainer container, Config config, PoolCatalog catalog) {
        this.container = container;
        this.config = config.unwrap(SmallRyeConfig.class);
        this.catalog = catalog;
        this.beans = new PoolBeans(container);
    }

    PoolRegistry assemble(ShutdownContext shutdown) {
        Settings settings = SettingsReader.read(
                config, catalog, pool -> beans.handlerOf(pool).isPresent());
        SettingsReader.warnings(config, catalog, settings).forEach(LOG::warn);

        Contexts contexts = new Contexts(container);
        Events events = new Events(container);
        ServiceThreads threads = new ServiceThreads();
        shutdown.addShutdownTask(threads::close);
        UnreadFailures unread = new UnreadFailures(
                threads::now, action -> threads.newAlarm("monitor", action), settings.monitorInterval());
        FailureReports reports = new FailureReports(events, contexts, unread);
        List<Timekeeping> timekeepers = container.select(Timekeeping.class).stream()
                .filter(keeper -> settings.metricsEnabled() || !keeper.publishesMetrics())
                .toList();

        List<ManagedPool> pools = settings.pools().stream()
                .map(pool -> newPool(pool, threads, contexts, reports, timekeepers))
                .toList();

        Consumer<Object> announcer = event -> contexts.blank().run(() -> events.fire(event));

        CallbackThreads alertThreads = threads.newCallbackThreads();
        Monitor monitor = new Monitor(pools, alert -> alertThreads.offer(() -> announcer.accept(alert)));
        Drain drain = new Drain(drainTimeouts(pools), announcer);
        PoolRegistry registry = new PoolRegistry(pools, catalog.defaultPool(), threads, timekeepers, shutdown, () -> {
            drain.run();
            unread.flush();
            threads.close();
        });
        // A start that fails fires no ShutdownEvent.
        shutdown.addShutdownTask(registry::stop);

        if (!settings.reloadInterval().isZero()) {
            LimitsReloader reloader = new LimitsReloader(pools, catalog, config, settings.reloadFile(), threads::now);
            reloader.start();
            threads.repeat("reload", settings.reloadInterval(), reloader);
        }
        threads.repeat("monitor", settings.monitorInterval(), monitor::check);
        if (!settings.statusLogInterval().isZero()) {
            threads.repeat("monitor", settings.statusLogInterval(), monitor::logStatus);
        }
        pools.stream()
                .filter(pool -> pool.settings().prestart())
                .forEach(pool -> pool.engine().prestart());
        return registry;
    }

    private ManagedPool newPool(
            PoolSettings pool,
            ServiceThreads threads,
            Contexts contexts,
            FailureReports reports,
            List<Timekeeping> timekeepers) {
        CallbackThreads callbackThreads = threads.newCallbackThreads();
        RejectionHandler handler = beans.handlerOf(pool.name()).orElse((task, stats) -> RejectionPolicy.ABORT);
        Engine engine = new Engine(pool.engine(), threads, waits, WorkerThreads.of(pool), callbackThreads, handler);
        TaskTimer timer =
                timekeepers.stream().map(keeper -> keeper.watch(engine)).reduce(TaskTimer.NONE, TaskTimer::and);
        Outcomes outcomes = new Outcomes(engine, timer, reports, callbackThreads, threads);
        return new ManagedPool(
                pool,
                engine,
                contexts,
                beans.decoratorsOf(pool.name()),
                outcomes,
                catalog.durablyKeyed().contains(pool.name()));
    }

    private static Map<Engine, Duration> drainTimeouts(List<ManagedPool> pools) {
        Map<Engine, Duration> timeouts = new LinkedHashMap<>();
        for (ManagedPool pool : pools) {
            Duration timeout = pool.settings().drainTimeout();
            boolean hurry =
                    LaunchMode.current() == LaunchMode.DEVELOPMENT && timeout.compareTo(Drain.DEV_MODE_TIMEOUT) > 0;
            timeouts.put(pool.engine(), hurry ? Drain.DEV_MODE_TIMEOUT : timeout);
        }
        return timeouts;
    }
}
