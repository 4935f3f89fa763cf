package dev.pooled.runtime.durable;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.pooled.Outcome;
import dev.pooled.runtime.context.Failures;
import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.engine.Task;
import dev.pooled.runtime.engine.TaskKey;
import dev.pooled.runtime.engine.TaskOptions;
import dev.pooled.runtime.invoke.Dispatchers;
import dev.pooled.runtime.invoke.DurableCatalog;
import dev.pooled.runtime.invoke.MethodBody;
import dev.pooled.runtime.invoke.MethodCatalog;
import dev.pooled.runtime.invoke.MethodSettings;
import dev.pooled.runtime.pool.Body;
import dev.pooled.runtime.pool.Dispatcher;
import dev.pooled.runtime.pool.Submission;
import dev.pooled.runtime.pool.TaskSite;
import io.quarkus.arc.Arc;
import io.quarkus.arc.ClientProxy;
import io.quarkus.arc.InstanceHandle;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One durable method: how its calls are written, and how one that has been read back is run as a task of its pool. */
final class DurableMethod implements MethodBody<ClaimedTask> {

    final DurableCatalog.Entry entry;
    final Method method;
    final CallFormat format;

    private final MethodSettings settings;
    private final TaskSite<ClaimedTask> site;

    /** Tells the interceptor that the call which is about to reach it is a stored one, to be run and not stored again. */
    @SuppressWarnings("ThreadLocalUsage")
    private final ThreadLocal<@Nullable Submission<?>> resuming = new ThreadLocal<>();

    DurableMethod(DurableCatalog.Entry entry, Dispatchers pools, ObjectMapper mapper) {
        this.entry = entry;
        this.method = entry.method();
        this.method.setAccessible(true);
        this.format = new CallFormat(entry.id(), List.of(method.getGenericParameterTypes()), mapper);
        // With a lane of its own, it takes turns with the pool's other tasks.
        TaskOptions options = new TaskOptions(new TaskKey(this, false), entry.priority(), 1, null);
        this.settings = new MethodSettings(
                Body.nameOf(method), Body.signatureOf(method), options, MethodCatalog.NO_KEY, entry.abortOn());
        this.site = pools.dispatcherOf(entry.pool())
                .methodSite(Task.Kind.STORED, this, pools.timerFor(entry.pool(), method));
    }

    String id() {
        return entry.id();
    }

    Dispatcher dispatcher() {
        return site.dispatcher();
    }

    Instant dueTimeOf(List<@Nullable Object> arguments, Instant now) {
        Object runAt = entry.runAt() == DurableCatalog.NO_RUN_AT ? null : arguments.get(entry.runAt());
        Duration wait = runAt instanceof Instant time
                ? Duration.ofSeconds(time.getEpochSecond() - now.getEpochSecond(), time.getNano() - now.getNano())
                : runAt instanceof Duration duration ? duration : Duration.ZERO;
        if (wait.toSeconds() >= Micros.LATEST.getEpochSecond() - now.getEpochSecond()) {
            return Micros.LATEST;
        }
        return wait.isNegative() ? now : now.plus(wait);
    }

    boolean hasAttemptAfter(Claim claim) {
        return claim.failedAttempts() + 1 < entry.attempts();
    }

    Submission<ClaimedTask> newTask(ClaimedTask claimed, TaskContext context) {
        return site.newTask(claimed, settings.options(), null, context);
    }

    /** The task on whose behalf the current call is made, or null if it is a new call. It is told only once. */
    @Nullable
    Submission<?> takeResumingTask() {
        Submission<?> task = resuming.get();
        resuming.remove();
        return task;
    }

    @Override
    public @Nullable Object call(ClaimedTask claimed, Submission<?> task) throws Exception {
        return claimed.run(() -> {
            if (entry.bean() == null) {
                return invoke(null, claimed, task);
            }
            try (InstanceHandle<Object> bean =
                    Arc.container().instance(Arc.container().bean(entry.bean()))) {
                // The bean is created first, since that may make new calls of this method.
                return invoke(ClientProxy.unwrap(bean.get()), claimed, task);
            }
        });
    }

    private @Nullable Object invoke(@Nullable Object bean, ClaimedTask claimed, Submission<?> task) throws Exception {
        resuming.set(task);
        try {
            return method.invoke(bean, claimed.arguments().toArray());
        } catch (InvocationTargetException e) {
            throw Failures.rethrow(requireNonNull(e.getCause()));
        } finally {
            resuming.remove();
        }
    }

    @Override
    public MethodSettings settings() {
        return settings;
    }

    @Override
    public int earlierAttempts(ClaimedTask claimed) {
        return claimed.claim.failedAttempts();
    }

    @Override
    public List<@Nullable Object> arguments(ClaimedTask claimed) {
        return claimed.arguments();
    }

    @Override
    public void ended(ClaimedTask claimed, Outcome outcome, @Nullable Object result) {
        claimed.ended(outcome, result instanceof Throwable failure ? failure : null);
    }
}
