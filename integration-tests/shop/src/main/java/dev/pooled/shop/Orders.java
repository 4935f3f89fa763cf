package dev.pooled.shop;

import dev.pooled.Pooled;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.persistence.EntityManager;
import jakarta.transaction.Transactional;
import java.time.Duration;
import java.util.UUID;
import org.eclipse.microprofile.config.inject.ConfigProperty;

@ApplicationScoped
public class Orders {

    private final EntityManager database;
    private final Mailer mailer;
    private final Analytics analytics;
    private final Duration paymentTime;

    Orders(
            EntityManager database,
            Mailer mailer,
            Analytics analytics,
            @ConfigProperty(name = "shop.payment-time") Duration paymentTime) {
        this.database = database;
        this.mailer = mailer;
        this.analytics = analytics;
        this.paymentTime = paymentTime;
    }

    /** The task ends in the same transaction as the order is stored, so that happens exactly once. */
    @Pooled(value = "order", durable = true)
    @Transactional
    public void place(UUID id, Order order) throws InterruptedException {
        takePayment();
        database.persist(new PaidOrder(id, order));
        mailer.confirm(id);
        analytics.recordSale(id);
    }

    /** Stands for the call to a payment provider, to which the order's id would be the idempotency key. */
    private void takePayment() throws InterruptedException {
        Thread.sleep(paymentTime.toMillis());
    }
}
