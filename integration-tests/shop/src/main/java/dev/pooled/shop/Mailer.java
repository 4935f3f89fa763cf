package dev.pooled.shop;

import dev.pooled.Pooled;
import io.quarkus.logging.Log;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.UUID;

@ApplicationScoped
public class Mailer {

    /** No customer hears of an order that was rolled back. */
    @Pooled(value = "email", afterCommit = true)
    public void confirm(UUID order) {
        Log.infof("Sent the confirmation of order %s", order);
    }
}
