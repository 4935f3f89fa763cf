package dev.pooled.runtime.invoke;

import dev.pooled.Pooled;
import dev.pooled.runtime.engine.Task;
import dev.pooled.runtime.pool.Body;
import dev.pooled.runtime.pool.Dispatcher;
import dev.pooled.runtime.pool.TaskTimer;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Singleton;
import jakarta.interceptor.InvocationContext;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Works out once for each method how its calls are dispatched. */
@Singleton
public class PooledMethods {

    // Looked up at the first call, because interceptors can be created while a native image is built.
    private final Instance<Dispatchers> dispatchers;
    private final Map<Method, PooledMethod> methods = new ConcurrentHashMap<>();

    PooledMethods(Instance<Dispatchers> dispatchers) {
        this.dispatchers = dispatchers;
    }

    PooledMethod of(InvocationContext invocation) {
        PooledMethod known = methods.get(invocation.getMethod());
        if (known != null) {
            return known;
        }
        Dispatchers pools = dispatchers.get();
        Pooled pooled = invocation.getInterceptorBinding(Pooled.class);
        return methods.computeIfAbsent(invocation.getMethod(), method -> prepare(method, pooled, pools));
    }

    private static PooledMethod prepare(Method method, Pooled pooled, Dispatchers pools) {
        Dispatcher dispatcher = pools.dispatcherOf(pooled.value());
        String name = Body.nameOf(method);
        TaskTimer timer = pools.timerFor(dispatcher.engine().pool(), method);
        if (method.getReturnType() == void.class) {
            return PooledMethod.returningVoid(
                    dispatcher.methodSite(Task.Kind.VOID, new Invocation(name), timer), pooled.afterCommit());
        }
        if (method.getReturnType() == Uni.class) {
            return PooledUni.method(dispatcher, name, timer);
        }
        return PooledMethod.returningFuture(dispatcher.methodSite(Task.Kind.RESULT, new Invocation(name), timer));
    }
}
