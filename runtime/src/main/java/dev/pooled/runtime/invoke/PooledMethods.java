package dev.pooled.runtime.invoke;

import dev.pooled.Pooled;
import dev.pooled.runtime.pool.PoolRegistry;
import dev.pooled.runtime.scheduler.TaskOptions;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Singleton;
import jakarta.interceptor.InvocationContext;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Works out once for each method how its calls are dispatched. */
@Singleton
public class PooledMethods {

    // Looked up at the first call, because interceptors can be created while a native image is built.
    private final Instance<PoolRegistry> pools;

    private final Instance<DurableCalls> durable;
    private final MethodCatalog catalog;
    private final Map<Method, PooledMethod> methods = new ConcurrentHashMap<>();

    PooledMethods(Instance<PoolRegistry> pools, Instance<DurableCalls> durable, MethodCatalog catalog) {
        this.durable = durable;
        this.pools = pools;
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
        MethodSettings settings = MethodSettings.of(
                method,
                pools.get(),
                pool,
                new TaskOptions(null, pooled.priority(), Math.max(pooled.attempts(), 1), null),
                catalog.keyPositionOf(method),
                Stream.of(pooled.abortOn()).map(Class::getName).toList());
        if (method.getReturnType() == void.class) {
            return PooledMethod.returningVoid(settings, pooled.afterCommit());
        }
        return method.getReturnType() == Uni.class
                ? PooledUni.method(settings)
                : PooledMethod.returningFuture(settings);
    }
}
