package dev.pooled.services;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.TaskRejectedException;
import io.quarkus.test.QuarkusUnitTest;
import io.quarkus.test.common.http.TestHTTPResource;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jboss.resteasy.reactive.server.ExceptionUnwrapStrategy;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;
import org.jboss.resteasy.reactive.server.UnwrapException;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OwnUnwrappingTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = new QuarkusUnitTest()
            .withEmptyApplication()
            .overrideConfigKey("quarkus.devservices.enabled", "false")
            .overrideConfigKey("quarkus.http.host", "127.0.0.1")
            .overrideConfigKey("quarkus.http.test-port", "0");

    @TestHTTPResource
    URI root;

    @ParameterizedTest
    @CsvSource({"conflict, 409", "rejected, 503"})
    void theApplicationsRuleAppliesBesideItsCatchAllMapper(String path, int status) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(root.resolve("/" + path)).build();

        assertThat(HttpClient.newHttpClient()
                        .send(request, HttpResponse.BodyHandlers.discarding())
                        .statusCode())
                .isEqualTo(status);
    }

    @Path("/")
    public static class Orders {

        @GET
        @Path("conflict")
        public void conflict() {
            throw new CompletionException(new IllegalStateException());
        }

        @GET
        @Path("rejected")
        public void rejected() throws Exception {
            CompletableFuture.failedFuture(
                            new TaskRejectedException("common", TaskRejectedException.Reason.SATURATED, ""))
                    .get();
        }
    }

    @UnwrapException(value = CompletionException.class, strategy = ExceptionUnwrapStrategy.ALWAYS)
    public static class Mappers {

        @ServerExceptionMapper
        public Response conflict(IllegalStateException failure) {
            return Response.status(409).build();
        }

        @ServerExceptionMapper
        public Response anything(Exception failure) {
            return Response.serverError().build();
        }
    }
}
