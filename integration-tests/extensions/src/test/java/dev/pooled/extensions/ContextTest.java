package dev.pooled.extensions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.PoolLimits;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Scope;
import io.quarkus.security.identity.CurrentIdentityAssociation;
import io.quarkus.test.junit.QuarkusTest;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Inject;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Authentication is lazy here, so it first happens inside the task, after the response has been sent. */
@QuarkusTest
class ContextTest extends Harness {

    @Inject
    Witness witness;

    @Inject
    Work work;

    @Inject
    Tracer tracer;

    @Inject
    CurrentIdentityAssociation association;

    @BeforeEach
    void forget() {
        witness.seen.clear();
    }

    @ParameterizedTest
    @EnumSource
    void eachTaskHasItsOwnCallersContext(Route route) {
        holdUp("one");
        holdUp("tight");
        Map<String, String> expected = new HashMap<>();
        for (String origin : route.blocks() ? List.of("worker") : List.of("worker", "event-loop")) {
            for (String user : List.of("admin", "guest")) {
                expected.put(
                        origin + user, call(origin, route, origin + user, user).join());
            }
        }

        release();

        assertThat(witness.seen).isEqualTo(expected);
    }

    @ParameterizedTest
    @EnumSource
    void fromAPlainThreadToo(Route route) throws Exception {
        holdUp("tight");
        association.setIdentity(Users.named("admin"));
        Span span = tracer.spanBuilder("caller").startSpan();
        String own;
        try (Scope ignored = span.makeCurrent()) {
            own = witness.send(route, "plain", "admin-ltd");
            release();
        }

        assertThat(own).isEqualTo("plain " + span.getSpanContext().getTraceId() + " null admin-ltd");
        assertThat(witness.seen).containsEntry("plain", "admin " + own);
        assertThat(association.getIdentity().getPrincipal().getName()).isEqualTo("admin");
        assertThat(Span.current().getSpanContext().isValid()).isFalse();
    }

    @Test
    void thousandsOfInterleavedRequestsDoNotCross() throws InterruptedException {
        pools.get("one").resize(new PoolLimits(4, 4, 10_000));
        Random random = new Random(1);
        Semaphore inFlight = new Semaphore(16);
        Map<String, CompletableFuture<String>> expected = new HashMap<>();
        for (int i = 0; i < 2_000; i++) {
            Route route = Route.values()[random.nextInt(Route.values().length)];
            // A synchronous stage may run at once, where it is attached, and an event loop cannot wait for an identity.
            boolean needsWorker = route.blocks() || route == Route.SYNC_STAGE;
            inFlight.acquire();
            expected.put(
                    "r" + i,
                    call(needsWorker || random.nextBoolean() ? "worker" : "event-loop", route, "r" + i, "user" + i % 50)
                            .whenComplete((done, failure) -> inFlight.release()));
        }
        expected.values().forEach(CompletableFuture::join);
        release();
        pools.get("one").resize(new PoolLimits(1, 1, 100));

        expected.forEach((id, context) -> assertThat(witness.seen.get(id)).isEqualTo(context.join()));
    }

    /** Checks that the caller kept its context, and returns what its task should see. */
    private CompletableFuture<String> call(String origin, Route route, String id, String user) {
        return get("/" + origin + "/" + route + "/" + id, user).thenApply(response -> {
            assertThat(response.body()).matches(id + " (?!0{32})[0-9a-f]{32} null " + user + "-ltd");
            return user + " " + response.body();
        });
    }

    @Test
    void theUserWithoutTheRoleIsDeniedThoughQueuedBehindOneWithIt() {
        holdUp("one");
        CompletableFuture<HttpResponse<String>> admin = get("/admin", "admin");
        eventually(() -> assertThat(pools.get("one").stats().queued()).isEqualTo(1));
        CompletableFuture<HttpResponse<String>> guest = get("/admin", "guest");
        eventually(() -> assertThat(pools.get("one").stats().queued()).isEqualTo(2));

        release();

        assertThat(admin.join().body()).startsWith("one-task-worker-");
        assertThat(guest.join().statusCode()).isEqualTo(403);
    }

    @ParameterizedTest
    @CsvSource({"admin, io-task-worker-", "guest, ForbiddenException"})
    void everySubscriptionPassesTheSecurityCheckAnew(String user, String result) {
        association.setIdentity(Users.named(user));
        Uni<String> uni = work.adminUni()
                .onFailure()
                .recoverWithItem(failure -> failure.getClass().getSimpleName());

        List<CompletableFuture<String>> subscriptions =
                Stream.generate(uni::subscribeAsCompletionStage).limit(150).toList();

        assertThat(subscriptions)
                .allSatisfy(subscription -> assertThat(subscription.join()).startsWith(result));
    }

    @Test
    void aUniEmitsOnItsSubscribersContext() {
        assertThat(get("/uni-comes-home", "guest").join().body()).isEqualTo("true");
    }

    @Test
    void anEndpointCanItselfBePooled() {
        assertThat(get("/pooled-endpoint", "admin").join().body()).startsWith("strict-task-worker-");
        assertThat(get("/pooled-endpoint", "guest").join().statusCode()).isEqualTo(403);
    }

    @ParameterizedTest
    @CsvSource({"strict, /pooled-endpoint", "strict, /joined", "tight, /event-loop/OVERFLOW/1"})
    void aFullPoolAnswers503AndDelaysNoOtherEndpoint(String pool, String path) {
        holdUp(pool);

        HttpResponse<String> response = get(path, "admin").join();

        assertThat(response.statusCode()).isEqualTo(503);
        assertThat(response.body()).isEmpty();
        assertThat(get("/admin", "admin").join().statusCode()).isEqualTo(200);
    }
}
