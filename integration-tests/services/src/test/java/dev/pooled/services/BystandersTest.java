package dev.pooled.services;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Pools;
import io.quarkus.test.QuarkusProdModeTest;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.CompletionException;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Code that uses no pool behaves as it does without the extension, also beside code that uses one. */
class BystandersTest {

    @RegisterExtension
    static final QuarkusProdModeTest APP =
            Service.of("", BystandersTest.class, Bystander.class, PoolUser.class, Conflicts.class);

    @Path("bystander")
    public static class Bystander {
        @GET
        public String fail() {
            throw new CompletionException(new IllegalStateException());
        }

        @GET
        @Path("scheduler")
        public String scheduler() {
            return Infrastructure.getDefaultWorkerPool().getClass().getName();
        }
    }

    @Path("user")
    public static class PoolUser {
        @Inject
        Pools pools;

        @GET
        public String fail() {
            return pools.get("common")
                    .<String>supplyAsync(() -> {
                        throw new IllegalStateException();
                    })
                    .join();
        }
    }

    public static class Conflicts {
        @ServerExceptionMapper
        public Response answer(IllegalStateException failure) {
            return Response.status(409).build();
        }
    }

    @Test
    void onlyWhatUsesAPoolIsChanged(@TempDir java.nio.file.Path folder) {
        URI service = Service.start(APP, folder.resolve("service.log"), Map.of());

        assertThat(Service.get(service.resolve("/bystander/scheduler")).body())
                .startsWith("io.")
                .doesNotContain("pooled");
        assertThat(Service.get(service.resolve("/bystander")).statusCode()).isEqualTo(500);
        assertThat(Service.get(service.resolve("/user")).statusCode()).isEqualTo(409);
    }
}
