package dev.pooled.runtime.pool;

import dev.pooled.TaskInfo;
import dev.pooled.runtime.engine.Task;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The JDK's forms of work, as task bodies. */
final class Bodies {

    /** Code of the pool's own, around an action of the application's. The task is named after that action. */
    record Wrapped(Supplier<?> code, Object action, String method) {}

    /** The rest of an {@link Attempt}, which goes by the name of its task. */
    record Part(Callable<?> code, TaskInfo of) {}

    static final Body<Runnable> RUNNABLE = new Body<>() {
        @Override
        public @Nullable Object call(Runnable runnable, Submission<?> task) {
            runnable.run();
            return null;
        }

        @Override
        public String name(Runnable runnable) {
            return Body.nameOf(runnable, "run");
        }

        @Override
        public void giveUp(Runnable runnable) {
            cancelIfFuture(runnable);
        }
    };

    static final Body<Callable<?>> CALLABLE = new Body<>() {
        @Override
        public @Nullable Object call(Callable<?> callable, Submission<?> task) throws Exception {
            return callable.call();
        }

        @Override
        public String name(Callable<?> callable) {
            return Body.nameOf(callable, "call");
        }
    };

    static final Body<Wrapped> WRAPPED = new Body<>() {
        @Override
        public @Nullable Object call(Wrapped wrapped, Submission<?> task) {
            return wrapped.code().get();
        }

        @Override
        public String name(Wrapped wrapped) {
            return Body.nameOf(wrapped.action(), wrapped.method());
        }

        @Override
        public void giveUp(Wrapped wrapped) {
            cancelIfFuture(wrapped.action());
        }
    };

    static final Body<Part> PART = new Body<>() {
        @Override
        public @Nullable Object call(Part part, Submission<?> task) throws Exception {
            return part.code().call();
        }

        @Override
        public String name(Part part) {
            return part.of().name();
        }

        @Override
        public List<@Nullable Object> arguments(Part part) {
            return part.of().arguments();
        }
    };

    static final Body<FanOut<?, ?>> FAN_OUT = new Body<>() {
        @Override
        public Object call(FanOut<?, ?> fanOut, Submission<?> task) {
            return fanOut;
        }

        @Override
        public String name(FanOut<?, ?> fanOut) {
            return fanOut.name();
        }

        @Override
        public @Nullable Task awaitedSubtask(FanOut<?, ?> fanOut) {
            return fanOut.reader();
        }
    };

    private Bodies() {}

    /** Someone may be waiting on a runnable that is a future too, such as a {@code FutureTask}. */
    private static void cancelIfFuture(Object code) {
        if (code instanceof Runnable && code instanceof Future<?> hidden) {
            hidden.cancel(false);
        }
    }
}
