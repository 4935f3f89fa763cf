package dev.pooled.extensions;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Outcome;
import dev.pooled.Pool;
import dev.pooled.PoolName;
import dev.pooled.PoolStats;
import dev.pooled.Pooled;
import dev.pooled.TaskRejectedException;
import io.quarkus.test.junit.QuarkusTest;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.vertx.core.http.HttpServerRequest;
import jakarta.annotation.security.RolesAllowed;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Response;
import java.net.Socket;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import org.jboss.resteasy.reactive.server.Cancellable;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@QuarkusTest
class RestTest extends Harness {

    @Inject
    Endpoints endpoints;

    @ParameterizedTest
    @CsvSource({
        "stage, SUCCEEDED",
        "uni, SUCCEEDED",
        "secured, SUCCEEDED",
        "stream, SUCCEEDED",
        "cancellable, CANCELLED"
    })
    void aClientThatHangsUpCancelsNoTaskUnlessTheEndpointAsksForThat(String path, Outcome outcome) throws Exception {
        Pool pool = pools.get("one");
        PoolStats before = pool.stats();
        endpoints.started = new CountDownLatch(1);
        endpoints.closed = new CountDownLatch(1);

        try (Socket socket = new Socket(root.getHost(), root.getPort())) {
            socket.getOutputStream()
                    .write(("GET /rest/" + path + " HTTP/1.1\r\nHost: test\r\nAuthorization: Basic "
                                    + Base64.getEncoder().encodeToString("admin:secret".getBytes(UTF_8)) + "\r\n\r\n")
                            .getBytes(UTF_8));
            endpoints.started.await();
        }

        release();
        assertThat(pool.stats().count(outcome)).isEqualTo(before.count(outcome) + 1);
    }

    @Test
    void aCatchAllMapperHidesNoRejectionAndGetsOtherWrappersAsTheyAre() {
        holdUp("strict");

        assertThat(get("/rest/joined", "ann").join().statusCode()).isEqualTo(503);
        assertThat(get("/rest/wrapped", "ann").join().body()).isEqualTo("CompletionException");
        assertThat(get("/rest/wrapped-in-uni", "ann").join().body()).isEqualTo("CompletionException");
    }

    @Test
    void aParameterBeanOutlastsItsRequest() {
        holdUp("one");
        assertThat(get("/rest/bean?word=tea", "ann").join().statusCode()).isEqualTo(204);

        open();

        assertThat(endpoints.word).succeedsWithin(PATIENCE).isEqualTo("tea");
    }

    public static class Query {
        @QueryParam("word")
        String word;
    }

    @Path("rest")
    @Singleton
    public static class Endpoints {

        final CompletableFuture<String> word = new CompletableFuture<>();
        volatile CountDownLatch started;
        volatile CountDownLatch closed;

        @Inject
        Work work;

        @PoolName("strict")
        Pool strict;

        @GET
        @Path("stage")
        public CompletionStage<Void> stage(HttpServerRequest request) {
            return work.stage(untilClosed(request));
        }

        @GET
        @Path("uni")
        public Uni<String> uni(HttpServerRequest request) {
            return work.uni(untilClosed(request)).replaceWith("done");
        }

        @GET
        @Path("stream")
        public Multi<String> stream(HttpServerRequest request) {
            return uni(request).toMulti();
        }

        @GET
        @Path("secured")
        @RolesAllowed("admin")
        public CompletionStage<Void> secured(HttpServerRequest request) {
            return stage(request);
        }

        @GET
        @Path("cancellable")
        @Cancellable
        public CompletionStage<Void> cancellable(HttpServerRequest request) {
            return stage(request);
        }

        /** The body begins once REST watches the connection, and ends once REST has seen it close. */
        private Runnable untilClosed(HttpServerRequest request) {
            io.vertx.core.Context eventLoop = io.vertx.core.Vertx.currentContext();
            request.connection().closeHandler(gone -> eventLoop.runOnContext(later -> closed.countDown()));
            return () -> {
                eventLoop.runOnContext(later -> started.countDown());
                try {
                    closed.await();
                } catch (InterruptedException e) {
                    throw new IllegalStateException(e);
                }
            };
        }

        @GET
        @Path("joined")
        public int joined() {
            return strict.completedFuture(1).thenApplyAsync(one -> one).join();
        }

        @GET
        @Path("wrapped")
        public int wrapped() {
            throw new CompletionException(new IllegalStateException());
        }

        @GET
        @Path("wrapped-in-uni")
        public Uni<Integer> wrappedInUni() {
            return Uni.createFrom().item(this::wrapped);
        }

        @GET
        @Path("bean")
        @Pooled("one")
        public void bean(@BeanParam Query query) {
            word.complete(query.word);
        }

        @ServerExceptionMapper
        Response rejection(TaskRejectedException rejection) {
            return Response.status(503).build();
        }

        @ServerExceptionMapper
        Response anything(Exception failure) {
            return Response.serverError()
                    .entity(failure.getClass().getSimpleName())
                    .build();
        }
    }
}
