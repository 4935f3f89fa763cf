package dev.pooled.recipes;

import dev.pooled.PoolExecutor;
import dev.pooled.PoolName;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import java.util.List;

@Path("prices")
public class PriceResource {

    private final PoolExecutor pool;

    PriceResource(@PoolName("io") PoolExecutor pool) {
        this.pool = pool;
    }

    @GET
    public Uni<List<Integer>> prices(@QueryParam("item") List<String> items) {
        return Uni.createFrom().completionStage(() -> pool.map(items, 4, this::priceOf));
    }

    private int priceOf(String item) {
        return item.length(); // a blocking call to a supplier goes here
    }
}
