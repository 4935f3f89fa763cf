package dev.pooled.recipes;

import dev.pooled.PoolKey;
import dev.pooled.Pooled;
import io.quarkus.logging.Log;
import io.quarkus.scheduler.Scheduled;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.transaction.Transactional;
import java.time.LocalDate;
import java.time.ZoneOffset;

@ApplicationScoped
public class NightlyBilling {

    @Entity(name = "BilledDay")
    public static class BilledDay {
        @Id
        String id = "";
    }

    private final EntityManager database;

    NightlyBilling(EntityManager database) {
        this.database = database;
    }

    @Scheduled(cron = "0 0 2 * * ?", timeZone = "UTC")
    void everyNight() {
        bill(LocalDate.now(ZoneOffset.UTC).toString());
    }

    @Pooled(value = "expensive", durable = true)
    @Transactional
    void bill(@PoolKey String day) {
        if (database.find(BilledDay.class, day) == null) {
            BilledDay billed = new BilledDay();
            billed.id = day;
            database.persist(billed);
            Log.infof("Billed %s", day); // the work goes here
        }
    }
}
