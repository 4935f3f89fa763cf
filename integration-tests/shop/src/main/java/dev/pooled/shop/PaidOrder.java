package dev.pooled.shop;

import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

@Entity
public class PaidOrder {

    @Id
    @Nullable
    UUID id;

    @Embedded
    @Nullable
    Order order;

    protected PaidOrder() {}

    PaidOrder(UUID id, Order order) {
        this.id = id;
        this.order = order;
    }
}
