package dev.pooled.recipes;

import dev.pooled.PoolExecutor;
import dev.pooled.PoolName;
import dev.pooled.TaskRejectedException;
import io.quarkus.logging.Log;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Transactional;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

@ApplicationScoped
public class Imports {

    private final PoolExecutor pool;

    Imports(@PoolName("imports") PoolExecutor pool) {
        this.pool = pool;
    }

    @SuppressWarnings({"StreamResourceLeak", "StreamToIterable"}) // it is read once, and closed at the end
    public CompletableFuture<Void> importLines(Path file) throws IOException {
        Stream<String> lines = Files.lines(file);
        try {
            CompletableFuture<Void> done = pool.forEach(lines::iterator, this::store);
            done.whenComplete((nothing, failure) -> lines.close());
            return done;
        } catch (TaskRejectedException full) {
            lines.close();
            throw full;
        }
    }

    @Transactional
    void store(String line) {
        Log.debugf("Imported %s", line); // write the row here
    }
}
