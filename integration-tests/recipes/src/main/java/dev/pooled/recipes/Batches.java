package dev.pooled.recipes;

import dev.pooled.Pooled;
import io.quarkus.logging.Log;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.LockModeType;
import jakarta.transaction.Transactional;
import java.util.List;
import java.util.UUID;

@ApplicationScoped
public class Batches {

    @Entity(name = "Batch")
    public static class Batch {
        @Id
        UUID id = UUID.randomUUID();

        int remaining;
    }

    private final EntityManager database;

    Batches(EntityManager database) {
        this.database = database;
    }

    @Transactional
    public void start(List<String> parts) {
        Batch batch = new Batch();
        batch.remaining = parts.size();
        database.persist(batch);
        parts.forEach(part -> process(batch.id, part));
        if (parts.isEmpty()) {
            announce(batch.id);
        }
    }

    @Pooled(value = "io", durable = true)
    @Transactional
    void process(UUID id, String part) {
        Log.infof("Processed %s", part); // the work goes here
        Batch batch = database.find(Batch.class, id, LockModeType.PESSIMISTIC_WRITE);
        if (--batch.remaining == 0) {
            announce(id);
        }
    }

    @Pooled(value = "email", durable = true)
    void announce(UUID id) {
        Log.infof("Batch %s is done", id); // send the mail here
    }
}
