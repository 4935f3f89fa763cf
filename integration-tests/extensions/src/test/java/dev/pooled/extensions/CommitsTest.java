package dev.pooled.extensions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Pool;
import dev.pooled.PoolKey;
import dev.pooled.Pooled;
import dev.pooled.UnfinishedTask;
import io.quarkus.narayana.jta.QuarkusTransaction;
import io.quarkus.security.identity.CurrentIdentityAssociation;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.annotation.security.RolesAllowed;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The calls that commits release, and others that a full pool of one thread has to get through. */
@QuarkusTest
class CommitsTest extends Harness {

    @Inject
    Shipping shipping;

    @Inject
    TransactionSynchronizationRegistry registry;

    @Inject
    CurrentIdentityAssociation association;

    private final List<Object> ran = new CopyOnWriteArrayList<>();

    private void commit(Runnable calls) {
        QuarkusTransaction.requiringNew().run(calls);
    }

    private void commitCalls(int count) {
        commit(() -> IntStream.range(0, count).forEach(i -> shipping.retried(() -> ran.add(i))));
    }

    @Test
    void noneIsLostWhenATaskCommitsThem() {
        pools.get("tight").runAsync(() -> commitCalls(300)).join();

        release();
        assertThat(ran).hasSize(300);
    }

    @Test
    void noneIsLostOnAPausedPoolEvenPastTheLimitOfFollowUpWork() {
        AtomicInteger runs = new AtomicInteger();
        pools.get("tight").pause();
        commit(() -> IntStream.range(0, 11_000).forEach(i -> shipping.retried(runs::incrementAndGet)));
        pools.get("tight").resume();

        release();
        assertThat(runs).hasValue(11_000);
    }

    @Test
    void aCommitThatWaitsForRoomIsNotOvertaken() {
        holdUp("tight");
        IntStream.range(0, 2).forEach(i -> {
            new Thread(() -> commit(() -> {
                        shipping.inOrder("other " + i, () -> {});
                        shipping.inOrder("order", () -> ran.add(i));
                    }))
                    .start();
            eventually(() -> assertThat(pools.get("tight").unfinishedTasks(0).counts())
                    .containsEntry(UnfinishedTask.State.AWAITING_ROOM, 2 * i + 2));
        });

        release();
        assertThat(ran).containsExactly(0, 1);
    }

    @Test
    void norIsOneWhoseThreadIsSlowToGetOn() {
        CompletableFuture<Void> second = new CompletableFuture<>();
        commit(() -> {
            shipping.inOrder("order", () -> ran.add("paid"));
            registry.registerInterposedSynchronization(new Synchronization() {
                @Override
                public void beforeCompletion() {}

                @Override
                public void afterCompletion(int status) {
                    new Thread(() -> second.complete(commitShipped())).start();
                    second.join();
                }
            });
        });

        release();
        assertThat(ran).containsExactly("paid", "shipped");
    }

    @Test
    void aCommitFromTheObserverOfAnotherFollowsIt() {
        commit(() -> {
            shipping.inOrder("order", () -> ran.add("paid"));
            registry.registerInterposedSynchronization(new Synchronization() {
                @Override
                public void beforeCompletion() {}

                @Override
                public void afterCompletion(int status) {
                    commitShipped();
                }
            });
        });

        release();
        assertThat(ran).containsExactly("paid", "shipped");
    }

    @Test
    void aVoidCallDoesNotRunOnAThreadWhoseTransactionIsSuspended() {
        holdUp("tight");
        Thread caller = Thread.currentThread();

        commit(() -> pools.get("tight")
                .completedFuture(1)
                .thenRun(() ->
                        IntStream.range(0, 20).forEach(i -> shipping.plain(() -> ran.add(Thread.currentThread())))));

        release();
        assertThat(ran).hasSize(20).doesNotContain(caller);
    }

    private Void commitShipped() {
        commit(() -> shipping.inOrder("order", () -> ran.add("shipped")));
        return null;
    }

    @Test
    void aJoinFindsAStageThatTheSecurityInterceptorHasWrapped() {
        Pool tight = pools.get("tight");
        CompletableFuture<Integer> result = tight.supplyAsync(() -> {
            association.setIdentity(Users.named("admin"));
            return shipping.guarded(() -> tight.completedFuture(1).thenApplyAsync(one -> one + 1))
                    .toCompletableFuture()
                    .join();
        });

        assertThat(result).succeedsWithin(PATIENCE).isEqualTo(2);
    }

    @ApplicationScoped
    static class Shipping {
        @Pooled("tight")
        void plain(Runnable body) {
            body.run();
        }

        @Pooled(value = "tight", afterCommit = true, attempts = 3)
        void retried(Runnable body) {
            body.run();
        }

        @Pooled(value = "tight", afterCommit = true)
        void inOrder(@PoolKey String key, Runnable body) {
            body.run();
        }

        @Pooled("tight")
        @RolesAllowed("**")
        CompletionStage<Integer> guarded(Supplier<CompletionStage<Integer>> body) {
            return body.get();
        }
    }
}
