package dev.pooled.shop;

import dev.pooled.DurableTasks;
import dev.pooled.PoolKey;
import dev.pooled.Pooled;
import dev.pooled.RetryAfterException;
import dev.pooled.StoredTask;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import java.time.Duration;

/** Tells the partner of events: in order for each customer and at the partner's rate, across replicas and deploys. */
@Path("customers/{customer}/events")
public class Webhooks {

    private final Partner partner;
    private final DurableTasks tasks;

    Webhooks(Partner partner, DurableTasks tasks) {
        this.partner = partner;
        this.tasks = tasks;
    }

    @POST
    public Response publish(@PathParam("customer") String customer, String event) {
        deliver(customer, event);
        return Response.accepted().build();
    }

    /** For support, once the partner is well again. */
    @POST
    @Path("retries")
    public long sendFailedAgain(@PathParam("customer") String customer) {
        return tasks.query()
                .pool("webhooks")
                .key(customer)
                .state(StoredTask.State.FAILED)
                .retry();
    }

    @Pooled(value = "webhooks", durable = true, attempts = 5)
    void deliver(@PoolKey String customer, String event) {
        try {
            partner.notify(customer, event);
        } catch (WebApplicationException refusal) {
            String seconds = refusal.getResponse().getHeaderString("Retry-After");
            throw seconds != null && seconds.matches("\\d{1,9}")
                    ? new RetryAfterException(Duration.ofSeconds(Long.parseLong(seconds)), refusal)
                    : refusal;
        }
    }
}
