package dev.pooled.deployment.limits;

import dev.pooled.Pool;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** A random tree of tasks on several pools. Each waits for its children, in a way of its own, and for a shared task. */
record WaitGraph(List<Pool> pools, AtomicInteger runs, CompletableFuture<Integer> shared) {

    private static final int WAYS = 7;

    /** Returns the number of tasks in the tree. */
    int visit(long seed, int depth) {
        runs.incrementAndGet();
        SplittableRandom random = new SplittableRandom(seed);
        List<CompletableFuture<Integer>> children = new ArrayList<>();
        for (int i = depth == 0 ? 0 : random.nextInt(4); i > 0; i--) {
            long childSeed = random.nextLong();
            children.add(start(random, () -> visit(childSeed, depth - 1)));
        }
        if (random.nextInt(4) == 0) {
            children.add(shared);
        }
        return 1 + children.stream().mapToInt(CompletableFuture::join).sum();
    }

    private CompletableFuture<Integer> start(SplittableRandom random, Supplier<Integer> child) {
        Pool pool = pools.get(random.nextInt(pools.size()));
        Pool other = pools.get(random.nextInt(pools.size()));
        return switch (random.nextInt(WAYS)) {
            case 0 -> pool.supplyAsync(child);
            case 1 -> pool.supplyAsync(child).thenApply(size -> size);
            case 2 -> pool.supplyAsync(child).thenApplyAsync(size -> size, other);
            case 3 -> other.supplyAsync(() -> 0).thenApplyAsync(none -> child.get(), pool);
            case 4 -> other.supplyAsync(() -> 0).thenCompose(none -> pool.supplyAsync(child));
            case 5 -> other.supplyAsync(() -> 0).thenComposeAsync(none -> pool.supplyAsync(child));
            default -> other.supplyAsync(() -> 0).thenCombine(pool.supplyAsync(child), Integer::sum);
        };
    }
}
