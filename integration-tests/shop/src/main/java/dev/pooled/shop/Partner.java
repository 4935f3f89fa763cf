package dev.pooled.shop;

import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;

/** The partner that wants to hear of each customer's events. */
public interface Partner {

    @POST
    @Path("{customer}")
    void notify(@PathParam("customer") String customer, String event);
}
