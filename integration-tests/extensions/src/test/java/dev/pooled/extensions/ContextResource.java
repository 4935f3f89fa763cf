package dev.pooled.extensions;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.pooled.Pooled;
import dev.pooled.Pools;
import io.quarkus.security.identity.SecurityIdentity;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import jakarta.annotation.security.RolesAllowed;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.Path;
import java.util.concurrent.CompletionStage;

@Path("/")
public class ContextResource {

    @Inject
    Witness witness;

    @Inject
    Work work;

    @Inject
    Pools pools;

    @Inject
    SecurityIdentity identity;

    @GET
    @Path("worker/{route}/{id}")
    public String fromWorker(String route, String id, @HeaderParam("Tenant") String tenant) throws Exception {
        return witness.send(Route.valueOf(route), id, tenant);
    }

    @GET
    @Path("event-loop/{route}/{id}")
    @NonBlocking
    public String fromEventLoop(String route, String id, @HeaderParam("Tenant") String tenant) throws Exception {
        return witness.send(Route.valueOf(route), id, tenant);
    }

    @GET
    @Path("admin")
    public CompletionStage<String> admin() {
        return work.adminStage();
    }

    @GET
    @Path("uni-comes-home")
    public Uni<Boolean> uniComesHome() {
        Context home = Vertx.currentContext();
        return work.uni(() -> {}).map(done -> Vertx.currentContext() == home && Context.isOnEventLoopThread());
    }

    @GET
    @Path("stage-on-event-loop")
    public CompletionStage<String> stageOnEventLoop() {
        return pools.get("one")
                .completedStage(1)
                .thenApply(done -> identity.getPrincipal().getName());
    }

    @GET
    @Path("pooled-endpoint")
    @Pooled("strict")
    @RolesAllowed("admin")
    public CompletionStage<String> pooledEndpoint() {
        return completedFuture(Harness.thread());
    }

    @GET
    @Path("joined")
    public String joined() {
        return pooledEndpoint().toCompletableFuture().join();
    }
}
