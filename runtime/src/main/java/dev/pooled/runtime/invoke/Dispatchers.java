package dev.pooled.runtime.invoke;

import dev.pooled.runtime.monitor.WatchedPool;
import dev.pooled.runtime.pool.Dispatcher;
import dev.pooled.runtime.pool.TaskTimer;
import java.lang.reflect.Method;

/** Where {@code @Pooled} methods find their pools. */
public interface Dispatchers {

    /** The pool of that name, or the default pool for an empty name. */
    Dispatcher dispatcherOf(String pool);

    TaskTimer timerFor(String pool, Method method);

    WatchedPool watched(String pool);
}
