package dev.pooled.shop;

import io.quarkus.logging.Log;
import io.quarkus.rest.client.reactive.QuarkusRestClientBuilder;
import io.quarkus.runtime.Startup;
import io.vertx.mutiny.core.Vertx;
import io.vertx.mutiny.core.http.HttpServer;
import io.vertx.mutiny.core.http.HttpServerRequest;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.net.URI;
import java.util.concurrent.atomic.AtomicInteger;

/** Stands in for the partner, with a server on loopback that refuses every fourth request, and every event that is rude. */
@Singleton
class PartnerStub {

    private final AtomicInteger requests = new AtomicInteger();

    @Produces
    @Singleton
    @Startup
    Partner partner(Vertx vertx) {
        HttpServer server =
                vertx.createHttpServer().requestHandler(this::answer).listenAndAwait(0, "127.0.0.1");
        return QuarkusRestClientBuilder.newBuilder()
                .baseUri(URI.create("http://127.0.0.1:" + server.actualPort()))
                .build(Partner.class);
    }

    private void answer(HttpServerRequest request) {
        request.bodyHandler(event -> {
            boolean fails =
                    requests.incrementAndGet() % 4 == 0 || event.toString().equals("rude");
            if (!fails) {
                Log.infof("The partner got %s for %s", event.toString().replaceAll("\\p{Cntrl}", "?"), request.path());
            }
            request.response()
                    .setStatusCode(fails ? 429 : 204)
                    .putHeader("Retry-After", "0")
                    .endAndForget();
        });
    }
}
