package dev.pooled;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.eclipse.microprofile.context.ManagedExecutor;
import org.jspecify.annotations.Nullable;

/** An executor over a pool, whose tasks can have a key and a priority, and which can spread a large input over the pool. */
public interface PoolExecutor extends ManagedExecutor {

    /**
     * A view of the same pool whose tasks have this key, as with {@link PoolKey}. The stages of their futures do not.
     *
     * @throws IllegalArgumentException if the key is an array, since two arrays are never equal
     * @throws IllegalStateException if the pool has durable methods with a key
     */
    PoolExecutor withKey(@Nullable Object key);

    /** A view of the same pool whose tasks have this priority. The stages of their futures do not. */
    PoolExecutor withPriority(TaskPriority priority);

    /** As {@link #map(Iterable, int, Function)}, with the pool's {@code max-size} as the window. */
    <T, R> CompletableFuture<List<R>> map(Iterable<? extends T> input, Function<? super T, ? extends R> function);

    /**
     * Applies a function to each item on the pool, and gives the results in the order of the input.
     *
     * <p>The input is read lazily on the pool, after this has returned. The call takes one place in the pool, and its items
     * take none. The first failure, or {@code cancel}, stops the reading and interrupts the items that are under way.
     * After a failure, the future fails with it once those have returned.
     *
     * @param window the most items that are under way at once
     * @throws IllegalArgumentException if the window is below 1
     * @throws TaskRejectedException if the pool has no place for the call
     */
    <T, R> CompletableFuture<List<R>> map(
            Iterable<? extends T> input, int window, Function<? super T, ? extends R> function);

    /** As {@link #forEach(Iterable, int, Consumer)}, with the pool's {@code max-size} as the window. */
    <T> CompletableFuture<Void> forEach(Iterable<? extends T> input, Consumer<? super T> action);

    /** As {@link #map(Iterable, int, Function)}, but it keeps no results, so an input of any size needs the same memory. */
    <T> CompletableFuture<Void> forEach(Iterable<? extends T> input, int window, Consumer<? super T> action);
}
