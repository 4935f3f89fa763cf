package dev.pooled.runtime.context;

import static java.util.Objects.requireNonNull;

import dev.pooled.TaskDecorator;
import dev.pooled.runtime.base.Failures;
import io.quarkus.arc.ClientProxy;
import jakarta.enterprise.context.ContextNotActiveException;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * What a pool's decorators made of one call. They wrap a placeholder for the body, because they run at the call while a
 * {@code Uni} has one body for each subscription, and a stage has none until its input is there.
 */
public final class Decoration {

    private static final ThreadLocal<Run> CURRENT = new ThreadLocal<>();

    private final Runnable decorated;

    private Decoration(Runnable decorated) {
        this.decorated = decorated;
    }

    /** Applies decorators, given innermost first. If one throws, the task will fail with that exception. */
    public static Decoration by(List<TaskDecorator> decorators) {
        try {
            try {
                return new Decoration(decorate(decorators));
            } catch (ContextNotActiveException requestHasJustEnded) {
                return new Decoration(decorate(decorators));
            }
        } catch (Throwable failure) {
            return new Decoration(() -> {
                throw Failures.<RuntimeException>rethrow(failure);
            });
        }
    }

    private static Runnable decorate(List<TaskDecorator> decorators) {
        Runnable task = Decoration::runBody;
        for (TaskDecorator decorator : decorators) {
            task = requireNonNull(
                    decorator.decorate(task),
                    () -> ClientProxy.unwrap(decorator).getClass().getSimpleName() + "#decorate returned null");
        }
        return task;
    }

    public @Nullable Object around(Callable<@Nullable Object> body) {
        Run outer = CURRENT.get();
        Run run = new Run(body);
        CURRENT.set(run);
        try {
            decorated.run();
        } catch (Throwable failure) {
            Unfinished.stopIfAny(run.result);
            throw failure;
        } finally {
            CURRENT.set(outer);
        }
        if (run.failure != null) {
            throw Failures.<RuntimeException>rethrow(run.failure);
        }
        if (!run.done) {
            throw new IllegalStateException(
                    "A TaskDecorator did not run its task. It must, on the thread that it is run on.");
        }
        return run.result;
    }

    private static void runBody() {
        Run run = CURRENT.get();
        if (run == null || run.done) {
            throw new IllegalStateException("A TaskDecorator must run its task once, on the thread that it is run on.");
        }
        run.done = true;
        try {
            run.result = run.body.call();
        } catch (Throwable failure) {
            // Kept, so that a decorator that swallows it does not turn a failure into a null result.
            run.failure = failure;
            throw Failures.<RuntimeException>rethrow(failure);
        }
    }

    private static final class Run {
        final Callable<@Nullable Object> body;
        boolean done;

        @Nullable
        Object result;

        @Nullable
        Throwable failure;

        Run(Callable<@Nullable Object> body) {
            this.body = body;
        }
    }
}
