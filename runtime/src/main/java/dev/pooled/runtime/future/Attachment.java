package dev.pooled.runtime.future;

import dev.pooled.runtime.context.Contexts;
import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.engine.Origin;
import io.smallrye.context.impl.Contextualized;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The circumstances in which an action was handed over to be run later.
 *
 * @param origin the task that did so, if any, in which case the action is follow-up work
 */
public record Attachment(TaskContext context, @Nullable Origin origin) {

    public static Attachment here(Contexts contexts) {
        return new Attachment(contexts.capture(), Origin.current());
    }

    public <U> U get(Supplier<? extends U> code) {
        return onItsBehalf(() -> context.get(code));
    }

    <U> U onItsBehalf(Supplier<U> code) {
        return Origin.runStage(origin, code);
    }

    public void run(Runnable code) {
        get(() -> {
            code.run();
            return true;
        });
    }

    public Runnable runnable(Runnable action) {
        return (Runnable & Contextualized) () -> run(action);
    }

    public <A> Consumer<A> consumer(Consumer<A> action) {
        return (Consumer<A> & Contextualized) a -> run(() -> action.accept(a));
    }

    public <A, B> BiConsumer<A, B> biConsumer(BiConsumer<A, B> action) {
        return (BiConsumer<A, B> & Contextualized) (a, b) -> run(() -> action.accept(a, b));
    }

    public <A, R> Function<A, R> function(Function<A, R> action) {
        return (Function<A, R> & Contextualized) a -> get(() -> action.apply(a));
    }

    public <A, B, R> BiFunction<A, B, R> biFunction(BiFunction<A, B, R> action) {
        return (BiFunction<A, B, R> & Contextualized) (a, b) -> get(() -> action.apply(a, b));
    }
}
