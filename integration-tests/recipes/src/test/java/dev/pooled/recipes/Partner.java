package dev.pooled.recipes;

import dev.pooled.Pooled;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;

/** The other side of the recipes. */
@Path("partner")
@Singleton
public class Partner {

    final List<String> events = new CopyOnWriteArrayList<>();

    @Inject
    Tenant tenant;

    /** Fails each event once. */
    @POST
    public Response receive(String event) {
        boolean seen = events.contains(event);
        events.add(event);
        return Response.status(seen ? 204 : 500).build();
    }

    @GET
    @Pooled
    public CompletionStage<String> tenantOfTask() {
        return CompletableFuture.completedFuture(tenant.name());
    }
}
