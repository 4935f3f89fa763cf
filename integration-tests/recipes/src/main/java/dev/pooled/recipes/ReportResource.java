package dev.pooled.recipes;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.util.concurrent.CompletionStage;

@Path("reports/{name}")
public class ReportResource {

    private final Reports reports;

    ReportResource(Reports reports) {
        this.reports = reports;
    }

    @GET
    @Produces(MediaType.TEXT_PLAIN)
    public CompletionStage<String> get(String name) {
        return reports.build(name); // returns at once
    }
}
