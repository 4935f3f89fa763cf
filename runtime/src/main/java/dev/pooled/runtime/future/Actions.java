package dev.pooled.runtime.future;

import static java.util.Objects.requireNonNull;

import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/** Actions with no result as functions, so that each kind of stage is written once. */
@SuppressWarnings("NullAway")
final class Actions {

    private Actions() {}

    static <A> Function<A, Void> asFunction(Consumer<? super A> action) {
        requireNonNull(action);
        return a -> {
            action.accept(a);
            return null;
        };
    }

    static <A> Function<A, Void> asFunction(Runnable action) {
        requireNonNull(action);
        return asFunction(ignored -> action.run());
    }

    static <A, B> BiFunction<A, B, Void> asBiFunction(BiConsumer<? super A, ? super B> action) {
        requireNonNull(action);
        return (a, b) -> {
            action.accept(a, b);
            return null;
        };
    }

    static <A, B> BiFunction<A, B, Void> asBiFunction(Runnable action) {
        requireNonNull(action);
        return asBiFunction((a, b) -> action.run());
    }
}
