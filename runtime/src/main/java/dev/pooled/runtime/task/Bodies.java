package dev.pooled.runtime.task;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The JDK's forms of work, as task bodies. */
final class Bodies {

    private Bodies() {}

    static Body of(Runnable runnable, @Nullable Object result) {
        return new OfRunnable(requireNonNull(runnable), result);
    }

    static Body of(Callable<?> callable) {
        return new OfCallable(requireNonNull(callable));
    }

    /** A supplier, named after the action of the application's that it stands for. */
    static Body of(Supplier<?> supplier, Object action) {
        return new OfSupplier(requireNonNull(supplier), action);
    }

    private record OfRunnable(Runnable runnable, @Nullable Object result) implements Body {
        @Override
        public @Nullable Object call() {
            runnable.run();
            return result;
        }

        @Override
        public String name() {
            return Body.nameOf(runnable, "run");
        }

        @Override
        public void giveUp() {
            if (runnable instanceof Future<?> hidden) {
                hidden.cancel(false);
            }
        }
    }

    private record OfCallable(Callable<?> callable) implements Body {
        @Override
        public @Nullable Object call() throws Exception {
            return callable.call();
        }

        @Override
        public String name() {
            return Body.nameOf(callable, "call");
        }
    }

    private record OfSupplier(Supplier<?> supplier, Object action) implements Body {
        @Override
        public @Nullable Object call() {
            return supplier.get();
        }

        @Override
        public String name() {
            return Body.nameOf(action, action == supplier ? "get" : "apply");
        }
    }
}
