package dev.pooled.runtime.invoke;

import java.lang.reflect.Method;

/** Stores the calls of durable methods. It is a bean only if the application has any. */
public interface DurableCalls {

    PooledMethod of(Method method);
}
