package dev.pooled.runtime.pool;

import dev.pooled.Pool;
import dev.pooled.Pools;
import dev.pooled.runtime.config.PoolNames;
import dev.pooled.runtime.threads.ServiceThreads;
import io.quarkus.runtime.ShutdownContext;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/** The application's pools. */
public final class PoolRegistry implements Pools {

    private final Map<String, ManagedPool> pools = new LinkedHashMap<>();
    private final String defaultPool;
    private final ServiceThreads threads;
    private final List<Timekeeping> timekeepers;
    private final ShutdownContext shutdown;
    private final Runnable stopping;
    private final AtomicBoolean stopped = new AtomicBoolean();

    public PoolRegistry(
            List<ManagedPool> pools,
            String defaultPool,
            ServiceThreads threads,
            List<Timekeeping> timekeepers,
            ShutdownContext shutdown,
            Runnable stopping) {
        pools.forEach(pool -> this.pools.put(pool.name(), pool));
        this.defaultPool = defaultPool;
        this.threads = threads;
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
        return Idleness.await(pools.values(), timeout);
    }

    /** The pool of that name, or the default pool for an empty name. */
    public ManagedPool getOrDefault(String name) {
        return get(name.isEmpty() ? defaultPool : name);
    }

    public ServiceThreads threads() {
        return threads;
    }

    public TaskTimer timerFor(String pool, Method method) {
        return timekeepers.stream().map(keeper -> keeper.timerFor(pool, method)).reduce(TaskTimer.NONE, TaskTimer::and);
    }

    /** Shutdown tasks run last in, first out, so this stops the pools before all that has been started so far. */
    public void stopFirst() {
        shutdown.addShutdownTask(this::stop);
    }

    public void stop() {
        if (stopped.compareAndSet(false, true)) {
            stopping.run();
        }
    }
}
