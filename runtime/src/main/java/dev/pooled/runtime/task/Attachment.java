package dev.pooled.runtime.task;

import dev.pooled.runtime.context.Contexts;
import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.engine.Nesting;
import io.smallrye.context.impl.Contextualized;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The circumstances in which an action was handed over to be run later.
 *
 * @param byTask whether a task did so, in which case the action may still submit work during a drain
 */
record Attachment(TaskContext context, boolean byTask) {

    static Attachment here(Contexts contexts) {
        return new Attachment(contexts.capture(), Nesting.isInsideTask());
    }

    <U> U get(Supplier<? extends U> code) {
        return onItsBehalf(() -> context.get(code));
    }

    <U> U onItsBehalf(Supplier<U> code) {
        return Nesting.runStage(byTask, code);
    }

    void run(Runnable code) {
        get(() -> {
            code.run();
            return true;
        });
    }

    Runnable runnable(Runnable action) {
        return (Runnable & Contextualized) () -> run(action);
    }

    <A> Consumer<A> consumer(Consumer<A> action) {
        return (Consumer<A> & Contextualized) a -> run(() -> action.accept(a));
    }

    <A, B> BiConsumer<A, B> biConsumer(BiConsumer<A, B> action) {
        return (BiConsumer<A, B> & Contextualized) (a, b) -> run(() -> action.accept(a, b));
    }

    <A, R> Function<A, R> function(Function<A, R> action) {
        return (Function<A, R> & Contextualized) a -> get(() -> action.apply(a));
    }

    <A, B, R> BiFunction<A, B, R> biFunction(BiFunction<A, B, R> action) {
        return (BiFunction<A, B, R> & Contextualized) (a, b) -> get(() -> action.apply(a, b));
    }
}
