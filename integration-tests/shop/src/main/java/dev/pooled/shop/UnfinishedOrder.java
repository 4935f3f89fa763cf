package dev.pooled.shop;

import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** An order that was accepted, and that the application stopped before finishing. */
@Entity
public class UnfinishedOrder {

    @Id
    @Nullable
    UUID id;

    @Embedded
    @Nullable
    Order order;

    protected UnfinishedOrder() {}

    UnfinishedOrder(UUID id, Order order) {
        this.id = id;
        this.order = order;
    }
}
