package dev.pooled.runtime.invoke;

import dev.pooled.Pooled;
import dev.pooled.runtime.engine.Task;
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

    private final Instance<DurableCalls> durable;
    private final MethodCatalog catalog;
    private final Map<Method, PooledMethod> methods = new ConcurrentHashMap<>();

    PooledMethods(Instance<Dispatchers> dispatchers, Instance<DurableCalls> durable, MethodCatalog catalog) {
        this.durable = durable;
        this.dispatchers = dispatchers;
        this.catalog = catalog;
    }

    PooledMethod of(InvocationContext invocation) {
        Method method = invocation.getMethod();
        PooledMethod known = methods.get(method);
        if (known != null) {
            return known;
        }
        Pooled pooled = invocation.getInterceptorBinding(Pooled.class);
        PooledMethod prepared = pooled.value().equals(MethodCatalog.INHERITED)
                ? byClassOfBean(method, pooled)
                : prepare(method, pooled.value(), pooled);
        methods.putIfAbsent(method, prepared);
        return prepared;
    }

    private PooledMethod byClassOfBean(Method method, Pooled defaults) {
        Map<Class<?>, PooledMethod> byClass = new ConcurrentHashMap<>();
        return invocation -> byClass.computeIfAbsent(
                        invocation.getTarget().getClass(),
                        type -> catalog.poolOf(type, method)
                                .map(pool -> prepare(method, pool, defaults))
                                .orElse(InvocationContext::proceed))
                .call(invocation);
    }

    private PooledMethod prepare(Method method, String pool, Pooled pooled) {
        if (pooled.durable()) {
            return durable.get().of(method);
        }
        Dispatchers pools = dispatchers.get();
        Dispatcher dispatcher = pools.dispatcherOf(pool);
        MethodSettings settings = MethodSettings.of(method, pooled, catalog);
        TaskTimer timer = pools.timerFor(dispatcher.engine().pool(), method);
        if (method.getReturnType() == void.class) {
            return PooledMethod.returningVoid(
                    dispatcher.methodSite(Task.Kind.VOID, new CallBody(settings), timer),
                    settings,
                    pooled.afterCommit());
        }
        if (method.getReturnType() == Uni.class) {
            return PooledUni.method(dispatcher, settings, timer);
        }
        return PooledMethod.returningFuture(
                dispatcher.methodSite(Task.Kind.RESULT, new CallBody(settings), timer), settings);
    }
}
