package dev.pooled.runtime.monitor;

import dev.pooled.PoolAlert;
import dev.pooled.PoolAlert.Kind;
import dev.pooled.PoolLimits;
import dev.pooled.RejectionPolicy;
import dev.pooled.runtime.config.Keys;
import dev.pooled.runtime.config.PoolSettings;
import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.pool.ManagedPool;
import dev.pooled.runtime.report.StoredCounts;
import dev.pooled.runtime.scheduler.Snapshot;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/** Raises one alert when a pool has been past a threshold for two checks running, and says when it has recovered. */
final class Alerts {

    private static final Logger LOG = Logger.getLogger(Alerts.class);
    private static final int CHECKS_TO_ALERT = 2;

    private final ManagedPool pool;
    private final Engine engine;
    private final PoolSettings.Thresholds thresholds;
    private final Consumer<PoolAlert> listener;
    private final Map<Kind, Integer> checksPast = new EnumMap<>(Kind.class);
    private final RejectionPolicy policy;
    private final HungTasks hung;
    private long overflowsSeen;

    Alerts(ManagedPool pool, Consumer<PoolAlert> listener) {
        PoolSettings settings = pool.settings();
        this.pool = pool;
        this.engine = pool.engine();
        this.thresholds = settings.alerts();
        this.policy = settings.engine().policy();
        this.hung = new HungTasks(engine, thresholds.hungAfter());
        this.listener = listener;
    }

    void check() {
        Snapshot now = engine.snapshot();

        String raiseMax = "Raise " + Keys.of(engine.pool(), "max-size");
        // With no lag, those that are due all wait for their keys.
        StoredCounts stored = pool.stored().lacksRoom()
                ? pool.stored()
                        .counts()
                        .filter(counts -> counts.lagSeconds() > 0)
                        .orElse(StoredCounts.NONE)
                : StoredCounts.NONE;
        checkWaitingTasks(now, stored, raiseMax);

        long overflows = now.refused() + now.callerRuns() - overflowsSeen;
        overflowsSeen += overflows;
        track(
                Kind.REJECTING,
                now,
                overflows > 0,
                () -> "refused, or left to their callers, " + overflows + " tasks since the last check (" + now + "). "
                        + remedy(now, raiseMax + " or " + Keys.of(engine.pool(), "queue-capacity")));

        Optional<String> claimProblem = pool.stored().problem();
        track(
                Kind.HUNG,
                now,
                claimProblem.isPresent(),
                () -> "cannot claim its durable tasks: " + claimProblem.orElseThrow());

        boolean wasHung = hung.anyLeft();
        hung.check().ifPresent(problem -> raise(Kind.HUNG, problem));
        if (wasHung && !hung.anyLeft()) {
            logRecovery(Kind.HUNG, now);
        }
    }

    private void checkWaitingTasks(Snapshot now, StoredCounts stored, String raiseMax) {
        PoolLimits limits = now.limits();
        boolean hasStored = stored.due() > 0;
        String forStored = pool.sharedInterval() > 0
                ? "It starts them no faster than its shared rate limit allows"
                : raiseMax + ", or add replicas";
        boolean pressed = now.queued() > 0 || hasStored || limits.queueCapacity() == 0;
        track(
                Kind.UTILIZATION,
                now,
                pressed && reaches(now.active(), limits.maxSize(), thresholds.utilization()),
                () -> "uses " + now.active() + " of its " + limits.maxSize() + " threads (" + now
                        + (hasStored
                                ? ", " + stored.describeDue() + "). " + remedy(now, forStored)
                                : "). " + remedyWhenFull(now, raiseMax)));
        track(
                Kind.QUEUE_USAGE,
                now,
                limits.queueCapacity() > 0
                        && reaches(now.placesTaken() + stored.due(), limits.queueCapacity(), thresholds.queueUsage()),
                () -> stored.due() > now.placesTaken()
                        ? "has " + stored.describeDue() + " (" + now + "). " + remedy(now, forStored)
                        : "has " + now.placesTaken() + " of " + limits.queueCapacity() + " places in its queue taken ("
                                + now + "). " + remedyWhenFull(now, "Raise " + Keys.of(engine.pool(), "core-size")));
    }

    private String remedyWhenFull(Snapshot now, String sizes) {
        return remedy(
                now,
                policy == RejectionPolicy.BLOCK
                        ? "It makes its producers wait when it is full, as its policy says"
                        : sizes);
    }

    /** Larger sizes would not help a pool that has been told to hold tasks back. */
    private static String remedy(Snapshot now, String otherwise) {
        if (now.paused()) {
            return "It is paused, and goes on when it is resumed.";
        }
        return now.waitsForRate() ? "It starts tasks no faster than its rate limit allows." : otherwise + ".";
    }

    private static boolean reaches(long part, int whole, double share) {
        return (double) part / whole >= share;
    }

    private void track(Kind kind, Snapshot now, boolean past, Supplier<String> problem) {
        int before = checksPast.getOrDefault(kind, 0);
        checksPast.put(kind, past ? Math.min(before + 1, CHECKS_TO_ALERT) : 0);
        if (past && before == CHECKS_TO_ALERT - 1) {
            raise(kind, problem.get());
        } else if (!past && before == CHECKS_TO_ALERT) {
            logRecovery(kind, now);
        }
    }

    private void raise(Kind kind, String problem) {
        String message = "Pool " + engine.pool() + " " + problem;
        LOG.warnf("%s: %s", kind, message);
        listener.accept(new PoolAlert(engine.pool(), kind, message));
    }

    private void logRecovery(Kind kind, Snapshot now) {
        LOG.infof("Pool %s has recovered from %s (%s)", engine.pool(), kind, now);
    }
}
