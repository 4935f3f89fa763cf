package dev.pooled.shop;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.pooled.Pooled;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.persistence.EntityManager;
import java.util.concurrent.CompletableFuture;

@ApplicationScoped
public class Reports {

    public record Sales(long paid, long unfinished) {}

    private final EntityManager database;

    Reports(EntityManager database) {
        this.database = database;
    }

    @Pooled("expensive")
    public CompletableFuture<Sales> sales() {
        return completedFuture(new Sales(count("PaidOrder"), count("UnfinishedOrder")));
    }

    private long count(String entity) {
        return database.createQuery("select count(*) from " + entity, Long.class)
                .getSingleResult();
    }
}
