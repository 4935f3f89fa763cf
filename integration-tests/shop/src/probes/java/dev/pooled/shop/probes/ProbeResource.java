package dev.pooled.shop.probes;

import static java.util.Objects.requireNonNull;

import dev.pooled.Pool;
import dev.pooled.PoolLimits;
import dev.pooled.PoolName;
import dev.pooled.Pools;
import dev.pooled.RejectionPolicy;
import dev.pooled.TaskRejectedException;
import io.quarkus.narayana.jta.QuarkusTransaction;
import io.quarkus.security.identity.CurrentIdentityAssociation;
import io.quarkus.security.runtime.QuarkusPrincipal;
import io.quarkus.security.runtime.QuarkusSecurityIdentity;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jboss.logmanager.MDC;

/** Each endpoint acts one scene out and says what it saw. The pools {@code probe*} have one thread and one place. */
@Path("probe")
public class ProbeResource {

    private final Work work;
    private final StoredWork stored;
    private final Switches switches;
    private final Pools pools;
    private final CurrentIdentityAssociation identity;

    ProbeResource(
            Work work,
            StoredWork stored,
            @PoolName("probe") Switches switches,
            Pools pools,
            CurrentIdentityAssociation identity) {
        this.work = work;
        this.stored = stored;
        this.switches = switches;
        this.pools = pools;
        this.identity = identity;
    }

    @GET
    @Path("idle")
    public boolean idle() {
        return pools.awaitIdle(Duration.ofSeconds(60));
    }

    @GET
    @Path("return-types")
    public List<String> returnTypes() throws ExecutionException, InterruptedException {
        CompletableFuture<String> fromVoid = new CompletableFuture<>();
        work.run(() -> fromVoid.complete(thread()));
        return List.of(
                fromVoid.join(),
                work.completable(ProbeResource::thread).join(),
                work.stage(ProbeResource::thread).toCompletableFuture().join(),
                work.future(ProbeResource::thread).get(),
                work.uni(ProbeResource::thread).await().indefinitely(),
                Work.statically(ProbeResource::thread).join(),
                work.springStyle(ProbeResource::thread).join());
    }

    /** What becomes of a queued task and of the next, which does not fit. */
    @GET
    @Path("overflow/{policy}")
    public List<String> overflow(RejectionPolicy policy) {
        switches.policy = policy;
        Thread caller = Thread.currentThread();
        Supplier<String> where = () -> Thread.currentThread() == caller ? "caller" : "pool";
        CompletableFuture<Boolean> gate = new CompletableFuture<>();
        work.run(gate::join);
        CompletableFuture<String> queued = work.completable(where);
        if (policy == RejectionPolicy.BLOCK) {
            pools.get("common").execute(() -> {
                while (caller.getState() != Thread.State.WAITING) {
                    Thread.onSpinWait();
                }
                gate.complete(true);
            });
        }
        CompletableFuture<String> extra = work.completable(where);
        gate.complete(true);
        return List.of(endOf(queued), endOf(extra));
    }

    @GET
    @Path("context/{user}")
    public List<String> context(String user) {
        identity.setIdentity(QuarkusSecurityIdentity.builder()
                .setPrincipal(new QuarkusPrincipal(user))
                .addRole(user)
                .build());
        MDC.put("request", "r-" + user);
        Uni<String> uni =
                work.secured(() -> identity.getIdentity().getPrincipal().getName() + " " + MDC.get("request"));
        return List.of(endOf(uni.subscribeAsCompletionStage()), endOf(uni.subscribeAsCompletionStage()));
    }

    @GET
    @Path("durable")
    public String durable() {
        context("admin");
        stored.take(
                new StoredWork.Shelf("a", 1),
                new StoredWork.Page<>(List.of(new StoredWork.Item("tea", LocalDate.EPOCH))),
                new int[] {1},
                Map.of(new StoredWork.Shelf("b", 2), new StoredWork.Secret().with("kept")),
                null,
                Duration.ofMillis(1));
        return stored.seen.join();
    }

    @GET
    @Path("after-commit")
    public List<String> afterCommit() {
        List<String> story = new CopyOnWriteArrayList<>();
        QuarkusTransaction.begin();
        work.afterCommit(() -> story.add("never"));
        QuarkusTransaction.rollback();
        QuarkusTransaction.requiringNew().run(() -> {
            work.afterCommit(() -> story.add("task"));
            story.add("active=" + pools.get("probe").stats().active());
        });
        idle();
        return story;
    }

    @GET
    @Path("timeouts")
    public List<String> timeouts() {
        Pool pool = pools.get("probe-timed");
        CompletableFuture<Boolean> gate = new CompletableFuture<>();
        CompletableFuture<Boolean> running = pool.supplyAsync(gate::join);
        List<String> ends = List.of(endOf(pool.supplyAsync(gate::join)), endOf(running));
        gate.complete(true);
        return ends;
    }

    /** Three tasks that can only finish together. */
    @GET
    @Path("resize")
    public List<Integer> resize() {
        Pool pool = pools.get("probe");
        PoolLimits before = pool.limits();
        CyclicBarrier together = new CyclicBarrier(3);
        pool.resize(new PoolLimits(1, 1, 2));
        List<CompletableFuture<Integer>> tasks = Stream.generate(() -> pool.supplyAsync(() -> arrive(together)))
                .limit(3)
                .toList();
        pool.resize(new PoolLimits(3, 3, 0));
        List<Integer> arrivals =
                tasks.stream().map(CompletableFuture::join).sorted().toList();
        pool.resize(before);
        return arrivals;
    }

    @GET
    @Path("io-thread")
    public String ioThread() {
        return pools.get("io")
                .supplyAsync(() -> Thread.currentThread().toString())
                .join();
    }

    @GET
    @Path("advice")
    public String advice() throws InterruptedException {
        pools.get("cpu")
                .invokeAll(Collections.nCopies(
                        40, () -> new Random(1).doubles(100_000).sum()));
        return pools.get("cpu").advice().explanation();
    }

    private static int arrive(CyclicBarrier barrier) {
        try {
            return barrier.await();
        } catch (InterruptedException | java.util.concurrent.BrokenBarrierException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String endOf(CompletableFuture<?> future) {
        try {
            return String.valueOf(future.join());
        } catch (CompletionException e) {
            Throwable cause = requireNonNull(e.getCause());
            return cause instanceof TaskRejectedException rejection
                    ? rejection.reason().name()
                    : cause.getClass().getSimpleName();
        }
    }

    private static String thread() {
        return Thread.currentThread().getName();
    }
}
