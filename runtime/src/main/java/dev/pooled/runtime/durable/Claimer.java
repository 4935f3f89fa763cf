package dev.pooled.runtime.durable;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.pooled.Outcome;
import dev.pooled.runtime.engine.Alarm;
import dev.pooled.runtime.engine.Host;
import dev.pooled.runtime.threads.ServiceThreads;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Moves tasks between the table and the pools, on one thread. Each pass writes the ends of attempts, and then claims what
 * the pools have room for. Workers never touch the table, so a late interrupt cannot strike a connection.
 */
final class Claimer {

    private static final Logger LOG = Logger.getLogger(Claimer.class);

    /** How often a pool that has due calls and no room is looked at. That needs no query. */
    private static final long ROOM_CHECK_NANOS = MILLISECONDS.toNanos(25);

    private static final long RETRY_NANOS = MILLISECONDS.toNanos(500);
    private static final long FLUSH_WAIT_SECONDS = 5;

    private final Map<String, PoolClaims> pools = new LinkedHashMap<>();
    private final TaskTable table;
    private final Claims claims;
    private final Clock clock;
    private final Host host;
    private final long pollNanos;
    private final Alarm alarm;

    /** The claims whose ends have yet to be written. */
    private final Set<ClaimedTask> over = ConcurrentHashMap.newKeySet();

    private final Lock passing = new ReentrantLock();
    private volatile boolean running;

    // Used within a pass.
    private long nextPoll;
    private long failedUntil;
    private boolean failing;

    Claimer(
            Collection<DurableMethod> methods,
            TaskTable table,
            Claims claims,
            Clock clock,
            ServiceThreads threads,
            Duration pollInterval) {
        methods.stream()
                .collect(Collectors.groupingBy(method -> method.entry.pool()))
                .forEach((pool, ofPool) -> pools.put(pool, new PoolClaims(ofPool)));
        this.table = table;
        this.claims = claims;
        this.clock = clock;
        this.host = threads;
        this.pollNanos = NANOSECONDS.convert(pollInterval);
        this.alarm = threads.newAlarm("durable", this::pass);
    }

    void start() {
        running = true;
        alarm.ringBy(0);
    }

    /** Says that a call of a method has become due, or will. */
    void expect(DurableMethod method, Instant due) {
        PoolClaims pool = poolOf(method);
        if (!due.isAfter(clock.instant())) {
            pool.expectNow(method);
        } else {
            pool.expectAt(due);
        }
        alarm.ringBy(0);
    }

    private PoolClaims poolOf(DurableMethod method) {
        return requireNonNull(pools.get(method.entry.pool()));
    }

    List<ClaimedTask> held() {
        return pools.values().stream().flatMap(pool -> pool.held().stream()).toList();
    }

    private void pass() {
        passing.lock();
        try {
            if (running) {
                alarm.ringBy(host.now() < failedUntil ? failedUntil : writeAndClaim());
            }
        } finally {
            passing.unlock();
        }
    }

    /** Returns the time of the next pass. */
    private long writeAndClaim() {
        try {
            writeEnds();
            long next = claim();
            if (failing) {
                failing = false;
                LOG.info("Durable tasks have reached their database again");
            }
            return next;
        } catch (RuntimeException e) {
            if (!failing) {
                failing = true;
                LOG.error("Durable tasks cannot use their database, and will go on when they can", e);
            }
            nextPoll = 0;
            failedUntil = host.now() + RETRY_NANOS;
            return failedUntil;
        }
    }

    private long claim() {
        boolean polls = host.now() >= nextPoll;
        if (polls) {
            nextPoll = Alarm.after(host.now(), pollNanos);
        }
        long next = nextPoll;
        for (PoolClaims pool : pools.values()) {
            if (pool.claim(clock.instant(), polls, claims, this::noteOver)) {
                next = Math.min(next, host.now() + ROOM_CHECK_NANOS);
            }
            next = Math.min(next, pool.nextTime().map(this::onTimer).orElse(Alarm.NEVER));
        }
        return next;
    }

    private long onTimer(Instant time) {
        long micros = Math.max(Micros.of(time) - Micros.of(clock.instant()), 0);
        return Alarm.after(host.now(), TimeUnit.MICROSECONDS.toNanos(micros));
    }

    private void noteOver(ClaimedTask task) {
        over.add(task);
        alarm.ringBy(0);
    }

    /** What cannot be written stays for the next pass, and its claim is renewed meanwhile. */
    private void writeEnds() {
        List<ClaimedTask> succeeded = new ArrayList<>();
        List<ClaimedTask> unused = new ArrayList<>();
        for (ClaimedTask task : List.copyOf(over)) {
            Throwable failure = task.failure();
            if (failure == null) {
                (task.succeeded() ? succeeded : unused).add(task);
            } else {
                writeFailure(task, failure);
                forget(task);
            }
        }
        table.delete(succeeded.stream().map(task -> task.claim).toList());
        succeeded.forEach(this::forget);
        table.giveBack(unused.stream().map(task -> task.claim).toList());
        for (ClaimedTask task : unused) {
            expect(task.method, clock.instant());
            forget(task);
        }
    }

    private void writeFailure(ClaimedTask task, Throwable failure) {
        long delay = task.method.dispatcher().engine().retryDelay(task.claim.failedAttempts() + 1);
        Instant retryAt = task.deservesRetry(failure) ? clock.instant().plusNanos(delay) : null;
        recordFailure(task, failure, retryAt, Micros.LATEST);
    }

    /** As {@link TaskTable#fail}, and then awaits the retry or reports the failure. */
    void recordFailure(ClaimedTask task, Throwable failure, @Nullable Instant retryAt, Instant unlessRenewedAfter) {
        if (!table.fail(task.claim, failure, retryAt, unlessRenewedAfter)) {
            return;
        }
        if (retryAt == null) {
            task.report(failure);
        } else {
            LOG.debugf(failure, "Task %s of %s will be tried again at %s", task.claim.id(), task.method.id(), retryAt);
            expect(task.method, retryAt);
        }
    }

    private void forget(ClaimedTask task) {
        over.remove(task);
        poolOf(task.method).forget(task);
    }

    /** Claims nothing more, and gives back what has not started. */
    void stopClaiming() {
        pools.values().forEach(PoolClaims::close);
    }

    /** Gives back what a pool that has stopped still holds. */
    void giveBackAll(String pool) {
        PoolClaims stopped = pools.get(pool);
        if (stopped != null) {
            for (ClaimedTask task : stopped.held()) {
                task.ended(Outcome.ABANDONED, null);
                task.leaveBody();
            }
        }
    }

    /** Waits for the pass that is under way, and makes a last one. */
    void stop() {
        running = false;
        try {
            if (passing.tryLock(FLUSH_WAIT_SECONDS, SECONDS)) {
                try {
                    writeEnds();
                } finally {
                    passing.unlock();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (RuntimeException e) {
            LOG.errorf(e, "Could not record the ends of %d durable tasks, so they will run again", over.size());
        }
    }
}
