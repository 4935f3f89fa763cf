package dev.pooled.runtime.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.pooled.Outcome;
import java.util.ArrayList;
import java.util.List;

/**
 * Attends to waiting tasks when time passes: it expires queued ones, and finds threads for stranded ones. Each has one
 * alarm for the whole pool, set only while there is such a task. Guarded by the pool's lock.
 */
final class Watchdog {

    private static final long RESCUE_CHECK_NANOS = MILLISECONDS.toNanos(50);
    private static final int EXPIRY_BATCH = 256;

    private final PoolState state;
    private final EngineSettings settings;
    private final Host host;
    private boolean expiryArmed;
    private boolean rescueArmed;
    private int checksWithoutProgress;

    Watchdog(PoolState state, EngineSettings settings, Host host) {
        this.state = state;
        this.settings = settings;
        this.host = host;
    }

    void taskTaken() {
        if (rescueArmed) {
            checksWithoutProgress = 0;
        }
    }

    void armExpiry() {
        Task oldest = settings.queueTimeout() > 0 && !expiryArmed ? state.slots.queue.oldestDroppable() : null;
        if (oldest != null) {
            expiryArmed = true;
            host.schedule(this::expire, settings.queueTimeout() - (host.now() - oldest.since));
        }
    }

    void armRescue() {
        if (!rescueArmed) {
            rescueArmed = true;
            host.schedule(this::rescue, RESCUE_CHECK_NANOS);
        }
    }

    /** Finds threads for ready tasks that nobody has picked up. One quiet check may be a mere pause of the JVM. */
    private void rescue() {
        List<Worker> standIns;
        synchronized (state) {
            rescueArmed = false;
            if (!state.crew.isShortHanded()) {
                checksWithoutProgress = 0;
                return;
            }
            standIns = ++checksWithoutProgress > 2 ? state.crew.recruitStandIns() : List.of();
            armRescue();
        }
        standIns.forEach(state::rouse);
    }

    boolean isOverdue(Task task) {
        return settings.queueTimeout() > 0
                && task.kind() != Task.Kind.BARE
                && host.now() - task.since >= settings.queueTimeout();
    }

    private void expire() {
        List<Task> expired = new ArrayList<>();
        Worker summoned;
        synchronized (state) {
            expiryArmed = false;
            Snapshot figures = state.snapshot();
            Task task;
            while (expired.size() < EXPIRY_BATCH
                    && (task = state.slots.queue.oldestDroppable()) != null
                    && isOverdue(task)) {
                state.end(task, Outcome.EXPIRED, Refusal.EXPIRED.exception(settings.pool(), figures));
                expired.add(task);
            }
            state.refill(false);
            summoned = state.followUp();
        }
        state.rouse(summoned);
        expired.forEach(state.execution::settleElsewhere);
    }
}
