package dev.pooled.runtime.durable.claim;

import static java.util.Objects.requireNonNull;

import dev.pooled.Duplicates;
import dev.pooled.runtime.base.Failures;
import dev.pooled.runtime.durable.format.CallFormat;
import dev.pooled.runtime.durable.format.Mappers;
import dev.pooled.runtime.invoke.DurableCatalog;
import dev.pooled.runtime.invoke.MethodCatalog;
import dev.pooled.runtime.invoke.MethodSettings;
import dev.pooled.runtime.invoke.arc.InterceptorChain;
import dev.pooled.runtime.pool.ManagedPool;
import dev.pooled.runtime.pool.PoolRegistry;
import dev.pooled.runtime.scheduler.TaskKey;
import dev.pooled.runtime.scheduler.TaskOptions;
import io.quarkus.arc.Arc;
import io.quarkus.arc.ClientProxy;
import io.quarkus.arc.InstanceHandle;
import jakarta.interceptor.InvocationContext;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** One durable method: how its calls are written, and how one that has been claimed is run as a task of its pool. */
public final class DurableMethod {

    private final DurableCatalog.Entry entry;
    private final Method method;
    private final CallFormat format;
    private final MethodSettings settings;

    /** Tells the interceptor that the call which is about to reach it is a stored one, to be run and not stored again. */
    @SuppressWarnings("ThreadLocalUsage")
    private final ThreadLocal<@Nullable StoredAttempt> resuming = new ThreadLocal<>();

    /** That of the last call that this replica has stored. */
    private volatile @Nullable InterceptorChain lastChain;

    public DurableMethod(DurableCatalog.Entry entry, PoolRegistry pools, Mappers mappers) {
        this.entry = entry;
        this.method = entry.method();
        this.method.setAccessible(true);
        this.format = new CallFormat(entry.id(), method, entry.parameterNames(), mappers);
        // With a lane of its own, it takes turns with the pool's other tasks.
        TaskOptions options = new TaskOptions(new TaskKey(this, false), entry.priority(), entry.attempts(), null);
        this.settings = MethodSettings.of(method, pools, entry.pool(), options, entry.keyPosition(), entry.abortOn());
    }

    public DurableCatalog.Entry entry() {
        return entry;
    }

    public String id() {
        return entry.id();
    }

    public boolean hasKey() {
        return entry.keyPosition() != MethodCatalog.NO_KEY;
    }

    /** Whether its calls wait for those of their key, or for their duplicates. */
    public boolean waitsInLine() {
        return hasKey() || entry.duplicates() != Duplicates.KEEP_ALL;
    }

    /** Notes a new call, so that its attempts need not go through the public method, where a spy would count each. */
    public void calledThrough(InvocationContext call) throws IllegalAccessException {
        InterceptorChain last = lastChain;
        if (last == null || !last.isOf(call.getTarget())) {
            lastChain = new InterceptorChain(call);
        }
    }

    public Method method() {
        return method;
    }

    public CallFormat format() {
        return format;
    }

    public ManagedPool pool() {
        return settings.pool();
    }

    MethodSettings settings() {
        return settings;
    }

    /** The attempt on whose behalf the current call is made, or null if it is a new call. It is told only once. */
    public @Nullable StoredAttempt takeResumingAttempt() {
        StoredAttempt attempt = resuming.get();
        resuming.remove();
        return attempt;
    }

    @Nullable
    Object call(StoredAttempt attempt) throws Exception {
        if (entry.bean() == null) {
            return invoke(null, attempt);
        }
        try (InstanceHandle<Object> bean =
                Arc.container().instance(Arc.container().bean(entry.bean()))) {
            // The bean is created first, since that may make new calls of this method.
            return invoke(ClientProxy.unwrap(bean.get()), attempt);
        }
    }

    private @Nullable Object invoke(@Nullable Object bean, StoredAttempt attempt) throws Exception {
        resuming.set(attempt);
        try {
            InterceptorChain chain = lastChain;
            if (chain != null && chain.isOf(bean)) {
                return chain.run(attempt.arguments());
            }
            return invokeByReflection(bean, attempt);
        } finally {
            resuming.remove();
        }
    }

    private @Nullable Object invokeByReflection(@Nullable Object bean, StoredAttempt attempt) throws Exception {
        try {
            return method.invoke(bean, attempt.arguments().toArray());
        } catch (InvocationTargetException e) {
            throw Failures.rethrow(requireNonNull(e.getCause()));
        }
    }
}
