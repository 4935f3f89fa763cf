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

    volatile boolean down;

    @Inject
    Tenant tenant;

    /** Refuses each event once, with either form of {@code Retry-After}, and all of them while it is down. */
    @POST
    public Response receive(String event) {
        if (down) {
            return Response.serverError().build();
        }
        boolean seen = events.contains(event);
        events.add(event);
        return Response.status(seen ? 204 : 429)
                .header("Retry-After", event.equals("paid") ? "0" : "Wed, 21 Oct 2015 07:28:00 GMT")
                .build();
    }

    @GET
    @Pooled
    public CompletionStage<String> tenantOfTask() {
        return CompletableFuture.completedFuture(tenant.name());
    }
}
