package dev.pooled.runtime.durable.claim;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.pooled.runtime.durable.sql.KeyTable;
import dev.pooled.runtime.engine.Alarm;
import dev.pooled.runtime.engine.Texts;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/** Decides when this replica settles the keys of each pool, and looks for keyed tasks whose time has come. */
final class KeyTurns {

    private static final Logger LOG = Logger.getLogger(KeyTurns.class);

    private static final long FIRST_BACKOFF_NANOS = MILLISECONDS.toNanos(2);
    private static final long LAST_BACKOFF_NANOS = MILLISECONDS.toNanos(250);

    /** A pool that has wake-ups, as far as this replica knows. */
    private static final class Unsettled {
        long nextTry;
        long backoff = FIRST_BACKOFF_NANOS;
        boolean holdsClaimsBack;
    }

    private final KeyTable table;
    private final Map<String, DurableMethod> methods;
    private final Map<String, PoolIntake> intakes;
    private final ToIntFunction<String> maxRunning;
    private final LongSupplier clock;

    private final Set<String> woken = ConcurrentHashMap.newKeySet();
    private final Map<String, RuntimeException> failures = new ConcurrentHashMap<>();
    private final AtomicBoolean hasNewTime = new AtomicBoolean();

    // Used by the claiming thread alone.
    private final Map<String, Unsettled> unsettled = new LinkedHashMap<>();
    private long nextDue = Alarm.NEVER;

    KeyTurns(
            KeyTable table,
            Map<String, DurableMethod> methods,
            Map<String, PoolIntake> intakes,
            ToIntFunction<String> maxRunning,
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
        expectLater();
        table.poolsWithWakeUps().forEach(this::wake);
    }

    boolean isSettled(String pool) {
        return !woken.contains(pool) && !unsettled.containsKey(pool);
    }

    /** Whether the pool's keyed tasks have to wait, so that keys deep in a backlog of wake-ups get their turns. */
    boolean holdsClaimsBack(String pool) {
        Unsettled state = unsettled.get(pool);
        return state != null && state.holdsClaimsBack;
    }

    /** Makes one round for each pool that needs it. */
    void settle() {
        if (hasNewTime.getAndSet(false) || clock.getAsLong() >= nextDue) {
            KeyTable.FallenDue due = table.queueThoseDue(List.copyOf(methods.keySet()));
            due.pools().forEach(this::wake);
            Duration untilNext = due.untilNext();
            nextDue = untilNext == null ? Alarm.NEVER : Alarm.after(clock.getAsLong(), NANOSECONDS.convert(untilNext));
        }
        for (String pool : List.copyOf(woken)) {
            woken.remove(pool);
            unsettled.computeIfAbsent(pool, any -> new Unsettled()).nextTry = 0;
        }
        for (Map.Entry<String, Unsettled> pool : List.copyOf(unsettled.entrySet())) {
            if (clock.getAsLong() >= pool.getValue().nextTry) {
                settle(pool.getKey(), pool.getValue());
            }
        }
    }

    private void settle(String pool, Unsettled state) {
        KeyTable.Round round = tryToSettle(pool);
        // Another replica may have made heads of what this one has woken.
        Stream.concat(
                        Stream.of(pool),
                        round.methods().stream()
                                .filter(methods::containsKey)
                                .map(id ->
                                        requireNonNull(methods.get(id)).entry().pool()))
                .flatMap(name -> Stream.ofNullable(intakes.get(name)))
                .forEach(PoolIntake::poll);
        switch (round.next()) {
            case DONE -> unsettled.remove(pool);
            case MORE -> {
                state.holdsClaimsBack |= round.mayOvertake();
                state.backoff = FIRST_BACKOFF_NANOS;
            }
            case CONTENDED, POSTPONED -> {
                state.holdsClaimsBack = round.mayOvertake();
                state.nextTry = clock.getAsLong() + state.backoff;
                state.backoff = Math.min(2 * state.backoff, LAST_BACKOFF_NANOS);
            }
        }
    }

    /** A fault of one pool's keys must not stop the other tasks. If the database is down, the claims find that out. */
    private KeyTable.Round tryToSettle(String pool) {
        try {
            KeyTable.Round round = table.settle(pool, maxRunning.applyAsInt(pool));
            failures.remove(pool);
            return round;
        } catch (RuntimeException e) {
            if (failures.put(pool, e) == null) {
                LOG.warnf(
                        e,
                        "The keys of pool %s cannot be given their turns, and will be when they can",
                        Texts.forLog(pool));
            }
            return new KeyTable.Round(KeyTable.Next.POSTPONED, Set.of(), false);
        }
    }

    /** Why keyed tasks cannot be claimed, if so. */
    Optional<String> problem() {
        return failures.values().stream().findAny().map(ErrorText::describe);
    }

    /** When there is more to do. */
    long nextTime() {
        return woken.isEmpty()
                ? unsettled.values().stream().mapToLong(state -> state.nextTry).reduce(nextDue, Math::min)
                : 0;
    }
}
