package dev.pooled.recipes;

import dev.pooled.Pooled;
import io.quarkus.logging.Log;
import jakarta.enterprise.context.ApplicationScoped;

@ApplicationScoped
public class Receipts {

    @Pooled(value = "email", durable = true)
    public void send(String address, long order) {
        Log.infof("Sent %s the receipt for order %d", address, order);
    }
}
