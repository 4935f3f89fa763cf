package dev.pooled.recipes;

import dev.pooled.Pooled;
import dev.pooled.RunAt;
import io.quarkus.logging.Log;
import jakarta.enterprise.context.ApplicationScoped;
import java.time.Instant;

@ApplicationScoped
public class Reminders {

    @Pooled(value = "email", durable = true, id = "reminder")
    public void remind(String address, @RunAt Instant when) {
        Log.infof("Reminded %s", address); // send the mail here
    }
}
