package dev.pooled.shop.probes;

import dev.pooled.PoolKey;
import dev.pooled.Pooled;
import dev.pooled.shop.Partner;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Response;

/** Keys, a rate for each key and retries, in memory. */
@Path("probe/customers/{customer}/events")
public class InMemoryEvents {

    private final Partner partner;

    InMemoryEvents(Partner partner) {
        this.partner = partner;
    }

    @POST
    public Response publish(@PathParam("customer") String customer, String event) {
        deliver(customer, event);
        return Response.accepted().build();
    }

    @Pooled(value = "events", attempts = 5)
    void deliver(@PoolKey String customer, String event) {
        partner.notify(customer, event);
    }
}
