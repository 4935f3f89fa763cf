package dev.pooled.runtime.advice;

import dev.pooled.PoolLimits;
import dev.pooled.RejectionPolicy;
import dev.pooled.SizingAdvice;
import dev.pooled.runtime.config.Keys;
import dev.pooled.runtime.scheduler.Snapshot;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Works out sizes from a load: the demand by Little's law, capped at what the processors can keep busy. */
public final class Advisor {

    private static final double HEADROOM = 1.25;

    /** How far one piece of advice goes for a pool whose demand is hidden because it holds its callers back. */
    private static final int BLIND_GROWTH = 10;

    private static final int BLIND_MINIMUM = 100;

    /** If fewer of its threads are in use while callers wait, it is a key that holds them back. */
    private static final double THREADS_ARE_THE_LIMIT = 0.9;

    private enum Restraint {
        PAUSE("A pause"),
        BLOCK("The policy block"),
        RATE("A rate limit"),
        KEY("The order of keys");

        final String subject;

        Restraint(String subject) {
            this.subject = subject;
        }
    }

    /**
     * What a pool has been told to do that may hold tasks back. Its engine does not see a shared rate at work.
     *
     * @param ceiling the most threads that it may have
     */
    public record Rules(RejectionPolicy policy, boolean hasSharedRate, boolean hasStoredTasks, int ceiling) {}

    private final String pool;
    private final Load load;
    private final Snapshot now;
    private final Rules rules;
    private final int processors;

    private final StringBuilder text = new StringBuilder();

    public Advisor(String pool, Load load, Snapshot now, Rules rules, int processors) {
        this.pool = pool;
        this.load = load;
        this.now = now;
        this.rules = rules;
        this.processors = processors;
    }

    public SizingAdvice advise() {
        long completed = load.increase(Snapshot::completed);
        if (!load.hasEnoughTasks()) {
            say(
                    "Too little data: the pool's threads have run %d tasks lately, and advice needs %d.",
                    load.ranOnWorkers(), Load.MIN_TASKS);
            return new SizingAdvice(Optional.empty(), text.toString());
        }
        long arrived = load.increase(Snapshot::submitted);
        double seconds = load.busySeconds();
        double run = millisEach(load.increase(Snapshot::runNanos), completed);
        double queued = millisEach(load.increase(Snapshot::waitNanos), completed);
        say(
                "The last busy period was between %s and %s. The pool had work for %.3f s of it.",
                load.began().truncatedTo(ChronoUnit.SECONDS),
                load.ended().plusSeconds(1).truncatedTo(ChronoUnit.SECONDS),
                seconds);
        say(
                "%d tasks arrived, of which %d were turned away. The others were each queued for %.3f ms and ran for %.3f ms.",
                arrived, load.increase(Snapshot::lost), queued, run);

        double stalled = Double.isNaN(load.stalledShare()) ? 0 : run * load.stalledShare();
        double compute = Math.min(millisEach(load.cpuNanos(), load.ranOnWorkers()), run);
        double wait = Math.max(run - compute - stalled, 0);
        double inUse = load.increase(Snapshot::runNanos) / 1e9 / seconds;
        Restraint restraint = restraint(inUse);
        // A backlog may have arrived before the period, and a task that was turned away was never queued.
        long offered = Math.max(arrived, completed);
        double demand = restraint == null
                ? demand(offered / seconds, millisWaitingForThreads(offered) + compute + wait)
                : demandUnder(restraint, inUse);
        int max =
                (int) Math.max(1, Math.min(Math.ceil(Math.min(demand, cap(compute, wait, stalled))), rules.ceiling()));
        PoolLimits limits = now.limits();
        int core = restraint == null ? max : Math.min(max, limits.coreSize());
        text.append(Keys.of(pool, "core-size")).append('=').append(core).append('\n');
        text.append(Keys.of(pool, "max-size")).append('=').append(max).append('\n');
        return new SizingAdvice(Optional.of(new PoolLimits(core, max, limits.queueCapacity())), text.toString());
    }

    /** For each task. Stored ones also wait while the pool is idle, as for the next poll, so only the busy share of the period counts. */
    private double millisWaitingForThreads(long tasks) {
        long forKeys = load.increase(Snapshot::keyWaitNanos);
        if (forKeys > load.increase(Snapshot::waitNanos) / 2) {
            say("Most of the waiting was for the order of keys, which more threads do not shorten.");
        }
        double millis = millisEach(load.increase(Snapshot::waitNanos) - forKeys, tasks);
        return rules.hasStoredTasks() ? millis * load.busyShare() : millis;
    }

    /** What has made tasks wait on purpose, if anything. */
    private @Nullable Restraint restraint(double threadsInUse) {
        if (now.paused() || load.from().paused() || load.increase(Snapshot::pauses) > 0) {
            return Restraint.PAUSE;
        }
        if (2 * load.increase(Snapshot::paced) > load.increase(Snapshot::completed)) {
            return Restraint.RATE;
        }
        boolean hadThreadsToSpare =
                threadsInUse < THREADS_ARE_THE_LIMIT * load.to().limits().maxSize();
        if (rules.hasSharedRate() && hadThreadsToSpare) {
            return Restraint.RATE;
        }
        boolean anyBlocked = load.increase(Snapshot::blocked) > 0;
        if (anyBlocked && rules.policy() == RejectionPolicy.BLOCK) {
            return Restraint.BLOCK;
        }
        return anyBlocked && hadThreadsToSpare ? Restraint.KEY : null;
    }

    private double demandUnder(Restraint restraint, double threadsInUse) {
        say(
                "%s held tasks back, as it is meant to, so the sizes are not raised. %.1f threads were in use.",
                restraint.subject, threadsInUse);
        // Under a rate limit, the threads in use are all that the pool can ever need.
        return Math.min(
                restraint == Restraint.RATE ? threadsInUse * HEADROOM : Double.MAX_VALUE,
                now.limits().maxSize());
    }

    private double demand(double arrivals, double millisInPool) {
        double demand = arrivals * millisInPool / 1000 * HEADROOM;
        say(
                "Demand, by Little's law: %.1f a second x %.3f ms x %.2f for headroom = %.1f threads.",
                arrivals, millisInPool, HEADROOM, demand);
        long heldBack = load.increase(Snapshot::callerRuns) + load.increase(Snapshot::blocked);
        if (heldBack * 100 <= load.increase(Snapshot::submitted)) {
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
