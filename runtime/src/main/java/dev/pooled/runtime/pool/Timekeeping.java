package dev.pooled.runtime.pool;

import dev.pooled.runtime.engine.Engine;
import java.lang.reflect.Method;

/** A bean that wants the times of tasks. */
public interface Timekeeping {

    /** Whether {@code metrics-enabled=false} switches this off. */
    boolean publishesMetrics();

    /** Starts to watch a pool, and returns the timer for all of its tasks. */
    TaskTimer watch(Engine engine);

    /** Returns the timer for the calls of one method. */
    TaskTimer timerFor(String pool, Method method);
}
