package dev.pooled.services;

import dev.pooled.TaskRejectedException;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jboss.resteasy.reactive.server.ExceptionUnwrapStrategy;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;
import org.jboss.resteasy.reactive.server.UnwrapException;

/** Endpoints that fail inside wrappers, in an application that has its own rules for those. */
@Path("/")
public class Orders {

    @GET
    @Path("conflict")
    public void conflict() {
        throw new CompletionException(new IllegalStateException());
    }

    @GET
    @Path("rejected")
    public void rejected() throws Exception {
        CompletableFuture.failedFuture(new TaskRejectedException("common", TaskRejectedException.Reason.SATURATED, ""))
                .get();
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
