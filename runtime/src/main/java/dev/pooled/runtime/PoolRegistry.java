package dev.pooled.runtime;

import dev.pooled.Pool;
import dev.pooled.Pools;
import dev.pooled.runtime.config.PoolNames;
import dev.pooled.runtime.invoke.Dispatchers;
import dev.pooled.runtime.monitor.WatchedPool;
import dev.pooled.runtime.pool.Dispatcher;
import dev.pooled.runtime.pool.Idleness;
import dev.pooled.runtime.pool.ManagedPool;
import dev.pooled.runtime.pool.TaskTimer;
import dev.pooled.runtime.pool.Timekeeping;
import io.quarkus.runtime.ShutdownContext;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/** The application's pools. */
public final class PoolRegistry implements Pools, Dispatchers {

    private final Map<String, ManagedPool> pools = new LinkedHashMap<>();
    private final String defaultPool;
    private final List<Timekeeping> timekeepers;
    private final ShutdownContext shutdown;
    private final Runnable stopping;
    private final AtomicBoolean stopped = new AtomicBoolean();

    PoolRegistry(
            List<ManagedPool> pools,
            String defaultPool,
            List<Timekeeping> timekeepers,
            ShutdownContext shutdown,
            Runnable stopping) {
        pools.forEach(pool -> this.pools.put(pool.name(), pool));
        this.defaultPool = defaultPool;
        this.timekeepers = timekeepers;
        this.shutdown = shutdown;
        this.stopping = stopping;
    }

    @Override
    public ManagedPool get(String name) {
        ManagedPool pool = pools.get(name);
        if (pool == null) {
            throw new IllegalArgumentException(
                    "There is no pool \"" + name + "\". " + PoolNames.remedy(name, pools.keySet()));
        }
        return pool;
    }

    @Override
    public Collection<Pool> all() {
        return List.copyOf(pools.values());
    }

    @Override
    public boolean awaitIdle(Duration timeout) {
        return Idleness.await(
                pools.values().stream().map(ManagedPool::dispatcher).toList(), timeout);
    }

    @Override
    public Dispatcher dispatcherOf(String pool) {
        return get(pool.isEmpty() ? defaultPool : pool).dispatcher();
    }

    @Override
    public WatchedPool watched(String pool) {
        return get(pool).watched();
    }

    @Override
    public TaskTimer timerFor(String pool, Method method) {
        return timekeepers.stream().map(keeper -> keeper.timerFor(pool, method)).reduce(TaskTimer.NONE, TaskTimer::and);
    }

    /** Shutdown tasks run last in, first out, so this stops the pools before all that has been started so far. */
    void stopFirst() {
        shutdown.addShutdownTask(this::stop);
    }

    void stop() {
        if (stopped.compareAndSet(false, true)) {
            stopping.run();
        }
    }
}
