package dev.pooled.recipes;

import dev.pooled.Duplicates;
import dev.pooled.PoolKey;
import dev.pooled.Pooled;
import dev.pooled.RunAt;
import io.quarkus.logging.Log;
import jakarta.enterprise.context.ApplicationScoped;
import java.time.Duration;

@ApplicationScoped
public class SearchIndex {

    @Pooled(value = "io", durable = true, duplicates = Duplicates.KEEP_FIRST)
    public void reindex(@PoolKey long product, @RunAt Duration after) {
        Log.infof("Indexed product %d", product); // read it from the database and index it here
    }
}
