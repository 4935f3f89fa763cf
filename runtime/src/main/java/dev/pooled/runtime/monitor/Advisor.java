package dev.pooled.runtime.monitor;

import dev.pooled.PoolLimits;
import dev.pooled.SizingAdvice;
import dev.pooled.runtime.config.Keys;
import dev.pooled.runtime.engine.Snapshot;
import java.util.Locale;
import java.util.Optional;

/** Works out sizes from a load: the demand by Little's law, capped at what the processors can keep busy. */
final class Advisor {

    private static final int MIN_TASKS = 20;
    private static final double HEADROOM = 1.25;

    /** How far one piece of advice goes for a pool whose demand is hidden because it holds its callers back. */
    private static final int BLIND_GROWTH = 10;

    private static final int BLIND_MINIMUM = 100;

    private final String pool;
    private final Load load;
    private final int processors;
    private final int ceiling;
    private final StringBuilder text = new StringBuilder();

    Advisor(String pool, Load load, int processors, int ceiling) {
        this.pool = pool;
        this.load = load;
        this.processors = processors;
        this.ceiling = ceiling;
    }

    SizingAdvice advise() {
        long completed = load.increase(Snapshot::completed);
        long onWorkers = completed - load.increase(Snapshot::callerRuns);
        double seconds = load.nanos() / 1e9;
        if (onWorkers < MIN_TASKS) {
            say(
                    "Too little data: the pool's threads ran %d tasks in the last %.0f s, and advice needs %d.",
                    Math.max(onWorkers, 0), seconds, MIN_TASKS);
            return new SizingAdvice(Optional.empty(), text.toString());
        }
        double arrivals = load.increase(Snapshot::submitted) / seconds;
        double run = millisEach(load.increase(Snapshot::runNanos), completed);
        double queued = millisEach(load.increase(Snapshot::waitNanos), completed);
        say(
                "Over %.0f s, %.1f tasks arrived a second. Each was queued for %.3f ms and ran for %.3f ms.",
                seconds, arrivals, queued, run);

        double stalled = Double.isNaN(load.stalledShare()) ? 0 : run * load.stalledShare();
        double compute = Math.min(millisEach(load.cpuNanos(), onWorkers), run);
        double wait = Math.max(run - compute - stalled, 0);
        double threads = Math.min(demand(arrivals, queued + compute + wait), cap(compute, wait, stalled));
        int size = (int) Math.max(1, Math.min(Math.ceil(threads), ceiling));

        text.append(Keys.of(pool, "core-size")).append('=').append(size).append('\n');
        text.append(Keys.of(pool, "max-size")).append('=').append(size).append('\n');
        return new SizingAdvice(
                Optional.of(new PoolLimits(size, size, load.to().limits().queueCapacity())), text.toString());
    }

    private double demand(double arrivals, double millisInPool) {
        double demand = arrivals * millisInPool / 1000 * HEADROOM;
        say(
                "Demand, by Little's law: %.1f a second x %.3f ms x %.2f for headroom = %.1f threads.",
                arrivals, millisInPool, HEADROOM, demand);
        long heldBack = load.increase(Snapshot::callerRuns) + load.increase(Snapshot::blocked);
        if (heldBack * 100 < load.increase(Snapshot::submitted)) {
            return demand;
        }
        int guess = Math.max(BLIND_GROWTH * load.to().limits().maxSize(), BLIND_MINIMUM);
        say(
                "Callers were held back %d times, which hides the true demand. It is taken to be at least %d.",
                heldBack, guess);
        return Math.max(demand, guess);
    }

    private double cap(double compute, double wait, double stalled) {
        if (compute <= 0) {
            say("There is no CPU time for these threads, as for all virtual ones, so the processors set no cap.");
            return Double.MAX_VALUE;
        }
        // Tasks do not take turns neatly, so with no headroom the processors would sometimes find all of them waiting.
        double cap = processors * (1 + HEADROOM * wait / compute);
        say(
                "Cap: %d processors x (1 + %.3f ms waiting / %.3f ms computing x %.2f) = %.1f threads.",
                processors, wait, compute, HEADROOM, cap);
        if (Double.isNaN(load.stalledShare())) {
            say("Time in line for a processor was not measured, so the cap is too high if they are all busy.");
        } else {
            say("The %.3f ms that each task stood in line for a processor count as neither.", stalled);
        }
        return cap;
    }

    private static double millisEach(long nanos, long tasks) {
        return nanos / 1e6 / tasks;
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private void say(String format, Object... figures) {
        text.append("# ").append(String.format(Locale.ROOT, format, figures)).append('\n');
    }
}
