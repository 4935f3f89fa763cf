package dev.pooled.extensions;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.pooled.Outcome;
import dev.pooled.Pool;
import dev.pooled.PoolKey;
import dev.pooled.Pooled;
import dev.pooled.Pools;
import io.quarkus.narayana.jta.QuarkusTransaction;
import io.quarkus.security.identity.CurrentIdentityAssociation;
import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.test.junit.QuarkusTest;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.context.ContextNotActiveException;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.transaction.Status;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jboss.logmanager.MDC;
import org.junit.jupiter.api.Test;

/**
 * Generates programs that combine the features, for several users at once on small pools with the default policy. No follow-up work
 * may be rejected, nothing may come to a standstill, and no code may see another user's context.
 */
@QuarkusTest
class ProgramsTest extends Harness {

    private static final int PROGRAMS = Integer.getInteger("programs", 150);
    private static final List<String> POOLS = List.of("left", "right", "paced");

    @Inject
    Left left;

    @Inject
    Right right;

    @Inject
    Tenant tenant;

    @Inject
    SecurityIdentity identity;

    @Inject
    CurrentIdentityAssociation association;

    private final Queue<Throwable> faults = new ConcurrentLinkedQueue<>();
    private final AtomicInteger unfinished = new AtomicInteger();
    private final AtomicInteger nodes = new AtomicInteger();

    @Test
    void keepTheirPromises() {
        for (int seed = 0; seed < PROGRAMS; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            Pool paused = pools.get(POOLS.get(random.nextInt(POOLS.size())));
            List<CompletableFuture<Void>> users = Stream.of("alice", "bob", "carol")
                    .map(user -> start(user, random.nextLong()))
                    .toList();
            paused.pause();
            assertThat(users)
                    .as("program %d", seed)
                    .allSatisfy(user -> assertThat(user).succeedsWithin(PATIENCE));
            paused.resume();
            assertThat(pools.awaitIdle(PATIENCE))
                    .as("program %d ends: %s", seed, new Standstill(pools))
                    .isTrue();
            if (!faults.isEmpty()) {
                throw new AssertionError("program " + seed, faults.peek());
            }
            eventually(() ->
                    assertThat(unfinished).as("all that was called has run").hasValue(0));
        }
        assertThat(nodes).hasValueGreaterThan(20 * PROGRAMS);
        POOLS.forEach(pool ->
                assertThat(pools.get(pool).stats().count(Outcome.REJECTED)).isZero());
    }

    private record Standstill(Pools pools) {
        @Override
        public String toString() {
            return POOLS.stream()
                    .map(pool -> pools.get(pool).unfinishedTasks(5).toString())
                    .toList()
                    .toString();
        }
    }

    /** The result says that the user's first task has begun. All the rest is follow-up work. */
    private CompletableFuture<Void> start(String user, long seed) {
        CompletableFuture<Void> begun = new CompletableFuture<>();
        pools.get("io").execute(() -> {
            MDC.put("user", user);
            tenant.set(user);
            association.setIdentity(Users.named(user));
            begun.complete(null);
            new Node(user, seed, 4).run();
        });
        return begun;
    }

    /** A body or a callback, which makes further calls. */
    private final class Node implements Runnable {
        private final String user;
        private final SplittableRandom random;
        private final int depth;

        private final AtomicBoolean ran = new AtomicBoolean();

        Node(String user, long seed, int depth) {
            this.user = user;
            this.random = new SplittableRandom(seed);
            this.depth = depth;

            unfinished.incrementAndGet();
        }

        private Node child() {
            return new Node(user, random.nextLong(), depth - 1);
        }

        @Override
        public void run() {
            try {
                assertThat(ran.getAndSet(true)).as("it has run before").isFalse();
                assertThat(List.of(
                                MDC.get("user"),
                                tenant.name(),
                                identity.getPrincipal().getName()))
                        .containsOnly(user);
                assertThat(QuarkusTransaction.getStatus()).isEqualTo(Status.STATUS_NO_TRANSACTION);
                for (int calls = depth == 0 ? 0 : random.nextInt(1, 4); calls > 0; calls--) {
                    call();
                }
                assertThat(MDC.get("user")).isEqualTo(user);
            } catch (Throwable fault) {
                faults.add(fault);
            } finally {
                nodes.incrementAndGet();
                unfinished.decrementAndGet();
            }
        }

        private void call() {
            Methods methods = random.nextBoolean() ? left : right;
            Pool pool = pools.get(POOLS.get(random.nextInt(POOLS.size())));
            int key = random.nextInt(2);
            switch (random.nextInt(12)) {
                case 0 -> methods.keyed(key, child());
                case 1 -> pool.execute(child());
                case 2 -> methods.retried(failingOnce(child()));
                case 3 ->
                    QuarkusTransaction.requiringNew().run(() -> {
                        methods.afterCommit(key, child());
                        methods.keyed(key, child());
                    });
                case 4 -> heed(pool.forEach(List.of(child(), child()), Node::run));
                case 5 -> heed(pool.runAsync(child()).thenRunAsync(child(), pools.get("left")));
                case 6 -> heed(pool.runAsync(() -> {}).thenRun(child()));
                case 7 ->
                    heed(methods.uni(child()).invoke(this::seesNoOtherUser).subscribeAsCompletionStage());
                case 8 -> heed(CompletableFuture.allOf(pool.runAsync(child())).thenRun(this::seesNoOtherUser));
                default -> callAndJoin(key);
            }
        }

        /** Only one pool is waited for, under keys of its own: pools or keys that wait for each other's results would deadlock anywhere. */
        private void callAndJoin(int key) {
            Pool pool = pools.get("left");
            Node leaf = new Node(user, 0, 0);
            CompletableFuture<?> result =
                    switch (random.nextInt(4)) {
                        case 0 -> pool.runAsync(leaf);
                        case 1 -> pool.map(List.of(1, 2), item -> item).thenRunAsync(leaf);
                        case 2 ->
                            left.stage(key + 2, () -> pool.runAsync(() -> {}).thenRunAsync(leaf));
                        default ->
                            left.stage(key + 2, () -> completedFuture(null)).thenRun(leaf);
                    };
            heed(CompletableFuture.allOf(result).thenRun(this::seesNoOtherUser));
            result.join();
        }

        private void seesNoOtherUser() {
            assertThat(MDC.get("user")).isIn(null, user);
            // Quarkus gives a Mutiny callback its caller's request scope, which may end at any moment.
            Throwable fault = catchThrowable(() -> assertThat(tenant.name()).isIn("none", user));
            if (fault != null && !(fault instanceof ContextNotActiveException)) {
                faults.add(fault);
            }
        }

        private void heed(CompletableFuture<?> future) {
            unfinished.incrementAndGet();
            future.whenComplete((value, failure) -> {
                Optional.ofNullable(failure).ifPresent(faults::add);
                unfinished.decrementAndGet();
            });
        }

        private Runnable failingOnce(Node node) {
            AtomicBoolean failed = new AtomicBoolean();
            return () -> {
                if (!failed.getAndSet(true)) {
                    throw new IllegalStateException("the first attempt fails");
                }
                node.run();
            };
        }
    }

    interface Methods {
        void keyed(int key, Runnable body);

        void afterCommit(int key, Runnable body);

        void retried(Runnable body);

        Uni<Void> uni(Runnable body);
    }

    @Singleton
    static class Left implements Methods {
        @Override
        @Pooled("left")
        public void keyed(@PoolKey int key, Runnable body) {
            body.run();
        }

        @Override
        @Pooled(value = "left", afterCommit = true)
        public void afterCommit(@PoolKey int key, Runnable body) {
            body.run();
        }

        @Override
        @Pooled(value = "left", attempts = 2)
        public void retried(Runnable body) {
            body.run();
        }

        @Override
        @Pooled("left")
        public Uni<Void> uni(Runnable body) {
            return Uni.createFrom().voidItem().invoke(body);
        }

        @Pooled("left")
        <T> CompletableFuture<T> stage(@PoolKey int key, Supplier<CompletableFuture<T>> body) {
            return body.get();
        }
    }

    @Singleton
    static class Right implements Methods {
        @Override
        @Pooled("right")
        public void keyed(@PoolKey int key, Runnable body) {
            body.run();
        }

        @Override
        @Pooled(value = "right", afterCommit = true)
        public void afterCommit(@PoolKey int key, Runnable body) {
            body.run();
        }

        @Override
        @Pooled(value = "right", attempts = 2)
        public void retried(Runnable body) {
            body.run();
        }

        @Override
        @Pooled("right")
        public Uni<Void> uni(Runnable body) {
            return Uni.createFrom().voidItem().invoke(body);
        }
    }
}
