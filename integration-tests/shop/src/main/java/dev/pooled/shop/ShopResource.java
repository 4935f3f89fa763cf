package dev.pooled.shop;

import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

@Path("/")
public class ShopResource {

    private static final int MAX_TEXT_LENGTH = 255;

    private final Orders orders;
    private final Analytics analytics;
    private final Reports reports;

    ShopResource(Orders orders, Analytics analytics, Reports reports) {
        this.orders = orders;
        this.analytics = analytics;
        this.reports = reports;
    }

    /** Checks the order here, because once it is on the pool there is no way to tell the customer. */
    @POST
    @Path("orders")
    public Response order(@Nullable Order order) throws InterruptedException {
        if (order == null || !isUsable(order.item()) || !isUsable(order.customer())) {
            throw new BadRequestException(Response.status(Response.Status.BAD_REQUEST)
                    .entity("An order needs an item and a customer, each of 1 to 255 characters.")
                    .build());
        }
        UUID id = UUID.randomUUID();
        orders.place(id, order);
        analytics.recordCheckout();
        return Response.accepted(id.toString()).build();
    }

    @GET
    @Path("reports/sales")
    public CompletionStage<Reports.Sales> sales() {
        return reports.sales();
    }

    private static boolean isUsable(@Nullable String text) {
        return text != null && !text.isBlank() && text.length() <= MAX_TEXT_LENGTH;
    }
}
