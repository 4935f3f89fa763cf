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

    private final InheritedMethods inherited;
    private final Map<Method, PooledMethod> methods = new ConcurrentHashMap<>();

    PooledMethods(Instance<Dispatchers> dispatchers, InheritedMethods inherited) {
        this.dispatchers = dispatchers;
        this.inherited = inherited;
    }

    PooledMethod of(InvocationContext invocation) {
        Method method = invocation.getMethod();
        PooledMethod known = methods.get(method);
        if (known != null) {
            return known;
        }
        Pooled pooled = invocation.getInterceptorBinding(Pooled.class);
        PooledMethod prepared = pooled.value().equals(InheritedMethods.MARK)
                ? byClassOfBean(method)
                : prepare(method, pooled.value(), pooled.afterCommit());
        methods.putIfAbsent(method, prepared);
        return prepared;
    }

    private PooledMethod byClassOfBean(Method method) {
        Map<Class<?>, PooledMethod> byClass = new ConcurrentHashMap<>();
        return invocation -> byClass.computeIfAbsent(
                        invocation.getTarget().getClass(),
                        type -> inherited
                                .poolOf(type, method)
                                .map(pool -> prepare(method, pool, false))
                                .orElse(InvocationContext::proceed))
                .call(invocation);
    }

    private PooledMethod prepare(Method method, String pool, boolean afterCommit) {
        Dispatchers pools = dispatchers.get();
        Dispatcher dispatcher = pools.dispatcherOf(pool);
        String name = Body.nameOf(method);
        TaskTimer timer = pools.timerFor(dispatcher.engine().pool(), method);
        if (method.getReturnType() == void.class) {
            return PooledMethod.returningVoid(
                    dispatcher.methodSite(Task.Kind.VOID, new CallBody(name), timer), afterCommit);
        }
        if (method.getReturnType() == Uni.class) {
            return PooledUni.method(dispatcher, name, timer);
        }
        return PooledMethod.returningFuture(dispatcher.methodSite(Task.Kind.RESULT, new CallBody(name), timer));
    }
}
