package dev.pooled.shop;

import dev.pooled.PoolKey;
import dev.pooled.Pooled;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Response;

/** Tells the partner of events: in order for each customer, at the pool's rate, and again if it fails. */
@Path("customers/{customer}/events")
public class Webhooks {

    private final Partner partner;

    Webhooks(Partner partner) {
        this.partner = partner;
    }

    @POST
    public Response publish(@PathParam("customer") String customer, String event) {
        deliver(customer, event);
        return Response.accepted().build();
    }

    @Pooled(value = "webhooks", attempts = 5)
    void deliver(@PoolKey String customer, String event) {
        partner.notify(customer, event);
    }
}
