package dev.pooled.runtime.durable.claim;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.pooled.runtime.base.Alarm;
import dev.pooled.runtime.base.Texts;
import dev.pooled.runtime.durable.sql.KeyTable;
import dev.pooled.runtime.report.ErrorText;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/** Decides when this replica settles the keys of each pool, and looks for keyed tasks whose time has come. */
final class KeyTurns {

    private static final Logger LOG = Logger.getLogger(KeyTurns.class);

    private static final long FIRST_BACKOFF_NANOS = MILLISECONDS.toNanos(2);
    private static final long GATHER_NANOS = MILLISECONDS.toNanos(8);
    private static final long LAST_BACKOFF_NANOS = MILLISECONDS.toNanos(250);

    /** One of a pool's two queues of wake-ups. */
    private record WakeUps(String pool, boolean postponed) {}

    /** The state of a queue that is not empty, as far as this replica knows. */
    private static final class Progress {
        long nextTry;
        long backoff = FIRST_BACKOFF_NANOS;
        boolean holdsClaimsBack;
    }

    private final KeyTable table;
    private final Map<String, DurableMethod> methods;
    private final Map<String, PoolIntake> intakes;
    private final Map<String, Integer> maxRunning;
    private final LongSupplier clock;

    private final Set<String> woken = ConcurrentHashMap.newKeySet();
    private final Map<String, RuntimeException> failures = new ConcurrentHashMap<>();
    private final AtomicBoolean hasNewTime = new AtomicBoolean();

    // Used by the claiming thread alone.
    private final Map<WakeUps, Progress> unsettled = new LinkedHashMap<>();
    private final Map<String, Long> settledAt = new HashMap<>();
    private long nextDue = Alarm.NEVER;
    private boolean hasBegun;

    /** The limits are by pool. Tasks that were stored for any other keep their order. */
    KeyTurns(
            KeyTable table,
            Map<String, DurableMethod> methods,
            Map<String, PoolIntake> intakes,
            Map<String, Integer> maxRunning,
            LongSupplier clock) {
        this.table = table;
        this.methods = methods;
        this.intakes = intakes;
        this.maxRunning = maxRunning;
        this.clock = clock;
    }

    /** Says that this replica has added a wake-up. */
    void wake(String pool) {
        woken.add(pool);
    }

    /** Says that this replica has stored a keyed call which may not be due yet. */
    void expectLater() {
        hasNewTime.set(true);
    }

    /** Looks for what other replicas have stored. */
    void poll() {
        if (!hasBegun) {
            // Before the first claim, because this build may have other limits.
            hasBegun = true;
            sweep();
        }
        expectLater();
        table.poolsWithWakeUps().forEach(this::wake);
    }

    /** Wakes the keys that nobody else is going to. Any thread may call this. */
    void sweep() {
        table.wakeUnsettledKeys(maxRunning);
    }

    boolean isSettled(String pool) {
        return !woken.contains(pool)
                && unsettled.keySet().stream().noneMatch(queue -> queue.pool().equals(pool));
    }

    /** Whether the pool's keyed tasks have to wait, so that keys deep in a backlog of wake-ups get their turns. */
    boolean holdsClaimsBack(String pool) {
        Progress progress = unsettled.get(new WakeUps(pool, false));
        return progress != null && progress.holdsClaimsBack;
    }

    /** Makes one round for each queue that needs it. */
    void settle() {
        if (hasNewTime.getAndSet(false) || clock.getAsLong() >= nextDue) {
            KeyTable.FallenDue due = table.queueThoseDue(List.copyOf(methods.keySet()));
            due.pools().forEach(this::wake);
            Duration untilNext = due.untilNext();
            nextDue = untilNext == null ? Alarm.NEVER : Alarm.after(clock.getAsLong(), NANOSECONDS.convert(untilNext));
        }
        for (String pool : List.copyOf(woken)) {
            if (!canWait(pool)) {
                woken.remove(pool);
                progressOf(new WakeUps(pool, false)).nextTry = 0;
            }
        }
        for (WakeUps queue : List.copyOf(unsettled.keySet())) {
            if (clock.getAsLong() >= progressOf(queue).nextTry) {
                settle(queue, progressOf(queue));
            }
        }
    }

    /** While the claims find more heads than they can take, wake-ups are left to gather, since a round costs much the same for many. */
    private boolean canWait(String pool) {
        PoolIntake intake = intakes.get(pool);
        return intake != null
                && intake.scope.isBusy()
                && clock.getAsLong() - settledAt.getOrDefault(pool, 0L) < GATHER_NANOS;
    }

    private Progress progressOf(WakeUps queue) {
        return unsettled.computeIfAbsent(queue, any -> new Progress());
    }

    private void settle(WakeUps queue, Progress progress) {
        KeyTable.Round round = tryToSettle(queue);
        settledAt.put(queue.pool(), clock.getAsLong());
        round.methods().forEach(id -> intakes.values().forEach(intake -> intake.scope.expect(id)));
        // Another replica may have made heads of what this one has woken.
        Stream.concat(
                        Stream.of(queue.pool()),
                        round.methods().stream()
                                .flatMap(id -> Stream.ofNullable(methods.get(id)))
                                .map(method -> method.entry().pool()))
                .flatMap(name -> Stream.ofNullable(intakes.get(name)))
                .forEach(PoolIntake::poll);
        if (round.anyPostponed()) {
            progressOf(new WakeUps(queue.pool(), true));
        }
        switch (round.next()) {
            case DONE -> unsettled.remove(queue);
            case MORE -> {
                progress.holdsClaimsBack |= round.mayOvertake();
                progress.backoff = FIRST_BACKOFF_NANOS;
                // A round of postponed wake-ups may leave new ones.
                progressOf(new WakeUps(queue.pool(), false));
            }
            case LATER -> {
                progress.holdsClaimsBack = round.mayOvertake();
                progress.nextTry = clock.getAsLong() + progress.backoff;
                progress.backoff = Math.min(2 * progress.backoff, LAST_BACKOFF_NANOS);
            }
        }
    }

    /** A fault of one pool's keys must not stop the other tasks. If the database is down, the claims find that out. */
    private KeyTable.Round tryToSettle(WakeUps queue) {
        String pool = queue.pool();
        try {
            KeyTable.Round round = table.settle(pool, maxRunning, queue.postponed());
            failures.remove(pool);
            return round;
        } catch (RuntimeException e) {
            if (failures.put(pool, e) == null) {
                LOG.warnf(
                        e,
                        "The keys of pool %s cannot be given their turns, and will be when they can",
                        Texts.forLog(pool));
            }
            return new KeyTable.Round(KeyTable.Next.LATER, Set.of(), false, false);
        }
    }

    /** Why keyed tasks cannot be claimed, if so. */
    Optional<String> problem() {
        return failures.values().stream().findAny().map(ErrorText::describe);
    }

    /** When there is more to do. */
    long nextTime() {
        long forWoken = woken.stream()
                .mapToLong(pool -> canWait(pool) ? clock.getAsLong() + FIRST_BACKOFF_NANOS : 0)
                .reduce(nextDue, Math::min);
        return unsettled.values().stream()
                .mapToLong(progress -> progress.nextTry)
                .reduce(forWoken, Math::min);
    }
}
