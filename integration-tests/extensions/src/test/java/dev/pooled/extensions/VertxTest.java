package dev.pooled.extensions;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Pool;
import dev.pooled.PoolName;
import dev.pooled.Pooled;
import dev.pooled.TaskFailed;
import io.opentelemetry.api.trace.Span;
import io.quarkus.arc.Arc;
import io.quarkus.rest.client.reactive.QuarkusRestClientBuilder;
import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.test.junit.QuarkusTest;
import io.smallrye.common.vertx.ContextLocals;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.impl.VertxInternal;
import jakarta.annotation.PostConstruct;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.UriInfo;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.eclipse.microprofile.context.ThreadContext;
import org.eclipse.microprofile.rest.client.annotation.RegisterClientHeaders;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;
import org.jboss.logmanager.MDC;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What Quarkus keeps in a Vert.x context, and the clients that read it there. */
@QuarkusTest
class VertxTest extends Harness {

    @Inject
    Vertx vertx;

    @Inject
    Work work;

    @Inject
    ThreadContext threadContext;

    @Inject
    Calls calls;

    @ParameterizedTest
    @ValueSource(strings = {"waited", "returned"})
    void aVertxClientContinuesTheCallersTrace(String route) {
        assertThat(get("/calls/trace/" + route, "ann").join().body()).isEqualTo("true");
    }

    @ParameterizedTest
    @ValueSource(strings = {"task", "nested", "stage"})
    void aRestClientPropagatesTheCallersHeaders(String route) {
        for (String user : List.of("ann", "bob")) {
            assertThat(get("/calls/headers/" + route, user).join().body()).isEqualTo(user);
        }
    }

    @Test
    void aTasksContextHasItsMdcEvenIfAnotherThreadIsTheFirstToUseIt() {
        MDC.put("request", "late");
        io.vertx.core.Context context =
                pools.get("one").supplyAsync(Vertx::currentContext).join();
        MDC.clear();

        CompletableFuture<String> seen = new CompletableFuture<>();
        context.runOnContext(ignored -> seen.complete(
                MDC.get("request") + " " + Arc.container().requestContext().isActive()));

        assertThat(seen.join()).isEqualTo("late false");
    }

    @Test
    void theFirstUseOfItsContextLeavesATaskItsCallersClassLoader() throws IOException {
        ClassLoader own = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader other = new URLClassLoader(new URL[0], own)) {
            Thread.currentThread().setContextClassLoader(other);

            CompletableFuture<ClassLoader> seen = pools.get("one").supplyAsync(() -> {
                MDC.put("used", "now");
                return Thread.currentThread().getContextClassLoader();
            });

            assertThat(seen.join()).isSameAs(other);
        } finally {
            Thread.currentThread().setContextClassLoader(own);
        }
    }

    @Test
    void eachTaskHasContextLocalsOfItsOwn() {
        Supplier<Object> task = () -> {
            Object found = ContextLocals.get("litter", "none");
            ContextLocals.put("litter", "left behind");
            return found;
        };

        assertThat(pools.get("one")
                        .supplyAsync(() -> List.of(
                                task.get(), pools.get("one").supplyAsync(task).join()))
                        .join())
                .containsExactly("none", "none");
        assertThat(pools.get("one").supplyAsync(task).join()).isEqualTo("none");
    }

    @Test
    void theStagesOfAPlainFutureShareNoContext() {
        Supplier<String> look = () ->
                Vertx.currentContext() + " " + Arc.container().requestContext().isActive();
        holdUp("one");
        CompletableFuture<Void> shared =
                CompletableFuture.allOf(pools.get("one").runAsync(() -> {}));
        CompletableFuture<String> before = shared.thenApply(done -> look.get());
        // Quarkus cannot take this scope off a Vert.x context again.
        shared.thenRun(threadContext.contextualRunnable(() -> {}));
        CompletableFuture<String> after = shared.thenApply(done -> look.get());

        open();

        assertThat(List.of(before.join(), after.join())).containsOnly("null false");
    }

    @Test
    void aStageOfAPlainFutureDoesNotFindTheMdcOfAnEarlierOne() {
        for (String caller : List.of("ann", "bob")) {
            holdUp("one");
            CompletableFuture<String> found = CompletableFuture.allOf(
                            pools.get("one").runAsync(() -> {}))
                    .thenApply(done -> MDC.put("user", caller));

            open();

            assertThat(found.join()).isNull();
        }
    }

    @Test
    void aWorkerContextCanAwaitAUni() {
        CompletableFuture<Boolean> cameHome = new CompletableFuture<>();
        Context worker = ((VertxInternal) vertx).createWorkerContext();
        holdUp("one");

        worker.runOnContext(start -> cameHome.complete(work.uni(() -> {})
                .map(done -> Vertx.currentContext() == worker)
                .await()
                .atMost(PATIENCE)));
        eventually(() -> assertThat(pools.get("one").stats().queued()).isOne());
        open();

        assertThat(cameHome).succeedsWithin(PATIENCE).isEqualTo(true);
    }

    @Test
    void whatFollowsAUniInsideATaskMayBlock() {
        assertThat(pools.get("io")
                        .supplyAsync(() -> work.uni(() -> {})
                                .map(done -> Context.isOnEventLoopThread())
                                .await()
                                .atMost(PATIENCE))
                        .join())
                .isFalse();
    }

    @Test
    void aTasksRetryAfterADelayMayBlock() {
        List<Boolean> onEventLoop = new CopyOnWriteArrayList<>();
        Uni<Void> flaky = Uni.createFrom().voidItem().invoke(() -> {
            onEventLoop.add(Context.isOnEventLoopThread());
            throw new IllegalStateException();
        });

        pools.get("one")
                .runAsync(() -> flaky.onFailure()
                        .retry()
                        .withBackOff(Duration.ofMillis(1))
                        .atMost(2)
                        .onFailure()
                        .recoverWithNull()
                        .await()
                        .atMost(PATIENCE))
                .join();

        assertThat(onEventLoop).containsExactly(false, false, false);
    }

    @Test
    void tasksDoNotQueueForEachOthersBlockingCalls() {
        CountDownLatch all = new CountDownLatch(20);

        assertThat(pools.get("expensive")
                        .map(
                                Collections.nCopies(20, 0),
                                any -> vertx.executeBlocking(() -> {
                                            all.countDown();
                                            return all.await(1, TimeUnit.MINUTES);
                                        })
                                        .toCompletionStage()
                                        .toCompletableFuture()
                                        .join())
                        .join())
                .containsOnly(true);
    }

    @Test
    void observersDoNotRunOnTheEventLoopOnWhichAStageFails() {
        CompletableFuture<Void> stage = new CompletableFuture<>();
        calls.returning(stage);
        eventually(() -> assertThat(stage.getNumberOfDependents()).isOne());

        vertx.runOnContext(start -> stage.completeExceptionally(new IllegalStateException("on an event loop")));

        assertThat(calls.observedOnEventLoop).succeedsWithin(PATIENCE).isEqualTo(false);
    }

    @RegisterRestClient
    @RegisterClientHeaders
    public interface Self {
        @GET
        @Path("calls/user")
        String user();
    }

    @Path("calls")
    @Singleton
    public static class Calls {

        final CompletableFuture<Boolean> observedOnEventLoop = new CompletableFuture<>();

        @Inject
        Vertx vertx;

        @Inject
        SecurityIdentity identity;

        @PoolName("io")
        Pool pool;

        private io.vertx.core.http.HttpClient client;

        @PostConstruct
        void connect() {
            client = vertx.createHttpClient();
        }

        @GET
        @Path("user")
        public String user() {
            return identity.getPrincipal().getName();
        }

        @GET
        @Path("trace")
        public String trace() {
            return Span.current().getSpanContext().getTraceId();
        }

        @GET
        @Path("trace/{route}")
        public boolean sameTrace(@PathParam("route") String route, UriInfo uri) {
            return trace().equals(fetchTrace(uri.getBaseUri().getPort(), route.equals("waited"))
                    .join());
        }

        @Pooled
        CompletableFuture<String> fetchTrace(int port, boolean wait) {
            CompletableFuture<String> answer = client.request(HttpMethod.GET, port, "127.0.0.1", "/calls/trace")
                    .compose(request -> request.send().compose(HttpClientResponse::body))
                    .map(Object::toString)
                    .toCompletionStage()
                    .toCompletableFuture();
            return wait ? completedFuture(answer.join()) : answer;
        }

        @GET
        @Path("headers/{route}")
        public String calledAs(@PathParam("route") String route, UriInfo uri) {
            Self self = QuarkusRestClientBuilder.newBuilder()
                    .baseUri(uri.getBaseUri())
                    .build(Self.class);
            return switch (route) {
                case "task" -> pool.supplyAsync(self::user).join();
                case "nested" ->
                    pool.supplyAsync(() -> pool.supplyAsync(self::user).join()).join();
                default ->
                    pool.supplyAsync(() -> 1).thenApply(one -> self.user()).join();
            };
        }

        @Pooled
        CompletableFuture<Void> returning(CompletableFuture<Void> stage) {
            return stage;
        }

        void observe(@Observes TaskFailed failed) {
            if ("on an event loop".equals(failed.failure().getMessage())) {
                observedOnEventLoop.complete(Context.isOnEventLoopThread());
            }
        }
    }
}
