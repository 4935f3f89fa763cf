package dev.pooled.shop;

import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Response;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

@Path("/")
public class ShopResource {

    private final Orders orders;
    private final Analytics analytics;
    private final Reports reports;
    private final Mailer mailer;

    ShopResource(Orders orders, Analytics analytics, Reports reports, Mailer mailer) {
        this.mailer = mailer;
        this.orders = orders;
        this.analytics = analytics;
        this.reports = reports;
    }

    /** Checks the order here, because once it is stored there is no way to tell the customer. */
    @POST
    @Path("orders")
    public Response order(@Nullable Order order) throws InterruptedException {
        if (order == null || !order.isUsable()) {
            throw new BadRequestException(Response.status(Response.Status.BAD_REQUEST)
                    .entity(Order.RULE)
                    .build());
        }
        UUID id = UUID.randomUUID();
        orders.place(id, order);
        analytics.recordCheckout();
        return Response.accepted(id.toString()).build();
    }

    @POST
    @Path("password-resets/{customer: [\\w-]+}")
    public void resetPassword(@PathParam("customer") String customer) {
        mailer.resetPassword(customer);
    }

    @POST
    @Path("orders/{id}/delivery")
    public void delivered(@PathParam("id") UUID order) {
        mailer.remind(order, Duration.ofDays(7));
    }

    @GET
    @Path("reports/sales")
    public CompletionStage<Reports.Sales> sales() {
        return reports.sales();
    }
}
