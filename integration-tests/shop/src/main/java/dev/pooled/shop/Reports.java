package dev.pooled.shop;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.pooled.DurableTasks;
import dev.pooled.Pooled;
import dev.pooled.StoredTask;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.persistence.EntityManager;
import java.util.concurrent.CompletableFuture;

@ApplicationScoped
public class Reports {

    public record Sales(long paid, long unpaid) {}

    private final EntityManager database;
    private final DurableTasks stored;

    Reports(EntityManager database, DurableTasks stored) {
        this.stored = stored;
        this.database = database;
    }

    @Pooled("expensive")
    public CompletableFuture<Sales> sales() {
        return completedFuture(new Sales(countPaid(), countUnpaid()));
    }

    private long countUnpaid() {
        return stored.count("order", StoredTask.State.WAITING) + stored.count("order", StoredTask.State.RUNNING);
    }

    private long countPaid() {
        return database.createQuery("select count(*) from PaidOrder", Long.class)
                .getSingleResult();
    }
}
