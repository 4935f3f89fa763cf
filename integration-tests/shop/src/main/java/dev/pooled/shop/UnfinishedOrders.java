package dev.pooled.shop;

import static java.util.Objects.requireNonNull;

import dev.pooled.PoolStopped;
import dev.pooled.TaskInfo;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.persistence.EntityManager;
import jakarta.transaction.Transactional;
import java.util.UUID;

/** Saves the orders that shutdown had no time for, and places them at the next start. */
@ApplicationScoped
public class UnfinishedOrders {

    private final EntityManager database;
    private final Orders orders;

    UnfinishedOrders(EntityManager database, Orders orders) {
        this.database = database;
        this.orders = orders;
    }

    @Transactional
    void save(@Observes PoolStopped stopped) {
        for (TaskInfo task : stopped.abandoned()) {
            if (task.name().equals("Orders#place")) {
                database.merge(new UnfinishedOrder(
                        (UUID) task.arguments().get(0), (Order) task.arguments().get(1)));
            }
        }
    }

    void resume(@Observes StartupEvent started) throws InterruptedException {
        for (UnfinishedOrder saved : database.createQuery("from UnfinishedOrder", UnfinishedOrder.class)
                .getResultList()) {
            orders.place(requireNonNull(saved.id), requireNonNull(saved.order));
        }
    }
}
