package dev.pooled.classic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Pool;
import dev.pooled.PoolName;
import dev.pooled.Pools;
import io.quarkus.test.common.http.TestHTTPResource;
import io.quarkus.test.junit.QuarkusTest;
import io.undertow.servlet.handlers.ServletRequestContext;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.UriInfo;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.eclipse.microprofile.rest.client.RestClientBuilder;
import org.eclipse.microprofile.rest.client.annotation.RegisterClientHeaders;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;
import org.jboss.resteasy.core.ResteasyContext;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@QuarkusTest
class ClassicTest {

    @TestHTTPResource
    URI root;

    @PoolName("tight")
    Pool tight;

    /** The full pool has the caller run the task. */
    @ParameterizedTest
    @ValueSource(strings = {"common", "tight"})
    void aTaskHasACopyOfTheHeadersAndNothingElseOfTheRequest(String pool) throws Exception {
        CompletableFuture<Void> gate = new CompletableFuture<>();
        tight.execute(gate::join);
        try {
            HttpRequest request = HttpRequest.newBuilder(root.resolve("/task/" + pool))
                    .header("Authorization", "Bearer ann")
                    .build();

            assertThat(HttpClient.newHttpClient()
                            .send(request, HttpResponse.BodyHandlers.ofString())
                            .body())
                    .isEqualTo("The task saw null and null, and called as Bearer ann. The caller sees null.");
        } finally {
            gate.complete(null);
            assertThat(tight.awaitIdle(Duration.ofMinutes(1))).isTrue();
        }
    }

    @RegisterRestClient
    @RegisterClientHeaders
    public interface Echo {
        @GET
        @Path("echo")
        String authorization();
    }

    @Path("/")
    public static class Resource {

        @Inject
        Pools pools;

        @GET
        @Path("echo")
        public String echo(@HeaderParam("Authorization") String authorization) {
            return authorization;
        }

        @GET
        @Path("task/{pool}")
        public String task(@PathParam("pool") String pool, @Context UriInfo uri) {
            Echo echo = RestClientBuilder.newBuilder().baseUri(uri.getBaseUri()).build(Echo.class);
            String seen = pools.get(pool)
                    .supplyAsync(() -> {
                        ResteasyContext.pushContext(String.class, "litter");
                        return ServletRequestContext.current() + " and " + ResteasyContext.getContextData(UriInfo.class)
                                + ", and called as " + echo.authorization();
                    })
                    .join();
            return "The task saw " + seen + ". The caller sees " + ResteasyContext.getContextData(String.class) + ".";
        }
    }
}
