package dev.pooled.runtime.monitor;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.pooled.PoolAlert;
import dev.pooled.PoolAlert.Kind;
import dev.pooled.PoolLimits;
import dev.pooled.runtime.config.Keys;
import dev.pooled.runtime.config.PoolSettings;
import dev.pooled.runtime.engine.Activity;
import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.engine.Snapshot;
import java.util.Comparator;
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

    private final Engine engine;
    private final PoolSettings.Thresholds thresholds;
    private final Consumer<PoolAlert> listener;
    private final Map<Kind, Integer> checksPast = new EnumMap<>(Kind.class);
    private long overflowsSeen;

    Alerts(Engine engine, PoolSettings.Thresholds thresholds, Consumer<PoolAlert> listener) {
        this.engine = engine;
        this.thresholds = thresholds;
        this.listener = listener;
    }

    void check() {
        Snapshot now = engine.snapshot();
        PoolLimits limits = now.limits();
        String raiseMax = "Raise " + Keys.of(engine.pool(), "max-size");

        boolean pressed = now.queued() > 0 || limits.queueCapacity() == 0;
        track(
                Kind.UTILIZATION,
                now,
                pressed && reaches(now.active(), limits.maxSize(), thresholds.utilization()),
                () -> "uses " + now.active() + " of its " + limits.maxSize() + " threads (" + now + "). " + raiseMax
                        + ".");

        track(
                Kind.QUEUE_USAGE,
                now,
                limits.queueCapacity() > 0
                        && reaches(now.placesTaken(), limits.queueCapacity(), thresholds.queueUsage()),
                () -> "has " + now.placesTaken() + " of " + limits.queueCapacity() + " places in its queue taken ("
                        + now + "). Raise " + Keys.of(engine.pool(), "core-size") + ".");

        long overflows = now.refused() + now.callerRuns() - overflowsSeen;
        overflowsSeen += overflows;
        track(
                Kind.REJECTING,
                now,
                overflows > 0,
                () -> "refused, or left to their callers, " + overflows + " tasks since the last check (" + now + "). "
                        + raiseMax + " or " + Keys.of(engine.pool(), "queue-capacity") + ".");

        Optional<Activity> hung = engine.activities().stream()
                .filter(activity -> activity.ageNanos() >= NANOSECONDS.convert(thresholds.hungAfter()))
                .max(Comparator.comparingLong(Activity::ageNanos));
        track(Kind.HUNG, now, hung.isPresent(), () -> describe(hung.orElseThrow()));
    }

    private static boolean reaches(int part, int whole, double share) {
        return (double) part / whole >= share;
    }

    private String describe(Activity task) {
        String what = task.name() + " for " + NANOSECONDS.toSeconds(task.ageNanos()) + " s";
        String timeout = Keys.of(engine.pool(), "run-timeout");
        return switch (task.kind()) {
            case BODY ->
                "has been running " + what + " on " + task.threadName() + ". " + timeout + " would interrupt it.\n"
                        + task.stack();
            case STAGE ->
                "has been waiting for the stage returned by " + what + ". " + timeout + " would end the task.";
            case CALLBACKS ->
                "has been running the callbacks of " + what + " on " + task.threadName()
                        + ". Move slow work to an ...Async stage.\n" + task.stack();
        };
    }

    private void track(Kind kind, Snapshot now, boolean past, Supplier<String> problem) {
        int before = checksPast.getOrDefault(kind, 0);
        checksPast.put(kind, past ? Math.min(before + 1, CHECKS_TO_ALERT) : 0);
        if (past && before == CHECKS_TO_ALERT - 1) {
            String message = "Pool " + engine.pool() + " " + problem.get();
            LOG.warnf("%s: %s", kind, message);
            listener.accept(new PoolAlert(engine.pool(), kind, message));
        } else if (!past && before == CHECKS_TO_ALERT) {
            LOG.infof("Pool %s has recovered from %s (%s)", engine.pool(), kind, now);
        }
    }
}
