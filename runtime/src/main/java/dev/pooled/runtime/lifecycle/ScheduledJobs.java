package dev.pooled.runtime.lifecycle;

import dev.pooled.PoolDraining;
import io.quarkus.scheduler.Scheduler;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Singleton;

/** Quarkus stops its scheduler after the drain, when each run would have been rejected. This pauses it before. */
@Singleton
public class ScheduledJobs {

    /** Pausing the scheduler as a whole concerns this process alone, under clustered Quartz too. */
    void pause(@Observes @Priority(Integer.MIN_VALUE) PoolDraining draining, Instance<Scheduler> schedulers) {
        if (schedulers.isResolvable()) {
            Scheduler scheduler = schedulers.get();
            if (scheduler.isStarted() && scheduler.isRunning()) {
                scheduler.pause();
            }
        }
    }
}
