package dev.pooled.recipes;

import dev.pooled.Duplicates;
import dev.pooled.DurableTasks;
import dev.pooled.PoolKey;
import dev.pooled.Pooled;
import dev.pooled.RunAt;
import io.quarkus.logging.Log;
import jakarta.enterprise.context.ApplicationScoped;
import java.time.Duration;
import java.util.UUID;

@ApplicationScoped
public class Reminders {

    private final DurableTasks tasks;

    Reminders(DurableTasks tasks) {
        this.tasks = tasks;
    }

    @Pooled(value = "email", durable = true, id = "remind", duplicates = Duplicates.KEEP_LAST)
    public void remind(@PoolKey UUID cart, @RunAt Duration after) {
        Log.infof("Sent a reminder of cart %s", cart); // send the mail here
    }

    public void checkOut(UUID cart) {
        tasks.cancel("remind", cart);
    }
}
