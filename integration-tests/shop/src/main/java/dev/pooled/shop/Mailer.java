package dev.pooled.shop;

import dev.pooled.Pooled;
import dev.pooled.RunAt;
import dev.pooled.TaskPriority;
import io.quarkus.logging.Log;
import jakarta.enterprise.context.ApplicationScoped;
import java.time.Duration;
import java.util.UUID;

@ApplicationScoped
public class Mailer {

    /** No customer hears of an order that was rolled back. */
    @Pooled(value = "email", durable = true)
    public void confirm(UUID order) {
        Log.infof("Sent the confirmation of order %s", order);
    }

    @Pooled(value = "email", durable = true, id = "remind")
    public void remind(UUID order, @RunAt Duration after) {
        Log.infof("Asked for a review of order %s", order);
    }

    /** A customer is waiting for this one, so it goes before the confirmations. */
    @Pooled(value = "email", durable = true, priority = TaskPriority.HIGH)
    public void resetPassword(String customer) {
        Log.infof("Sent %s a link to reset the password", customer);
    }
}
