package dev.pooled.runtime.durable;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jboss.logging.Logger;

/** Renews this replica's claims, and ends those of replicas that have stopped renewing theirs. Used by one thread. */
final class Heartbeats {

    private static final Logger LOG = Logger.getLogger(Heartbeats.class);

    private static final int BEATS_PER_RECOVERY = 5;
    private static final Duration LONGEST_INTERVAL = Duration.ofSeconds(2);

    /** A replica may start just as the database returns, so it first lets the others beat this often. */
    private static final int BEATS_BEFORE_FIRST_TAKEOVER = 3;

    private final Map<String, DurableMethod> methods;
    private final Claimer claimer;
    private final Claims claims;
    private final TaskTable table;
    private final Clock clock;
    private final Duration recoverAfter;

    private Instant lastContact;
    private Instant takesOverFrom;

    Heartbeats(
            Map<String, DurableMethod> methods,
            Claimer claimer,
            Claims claims,
            TaskTable table,
            Clock clock,
            Duration recoverAfter) {
        this.methods = methods;
        this.claimer = claimer;
        this.claims = claims;
        this.table = table;
        this.clock = clock;
        this.recoverAfter = recoverAfter;
        this.lastContact = clock.instant();
        this.takesOverFrom = lastContact.plus(interval().multipliedBy(BEATS_BEFORE_FIRST_TAKEOVER));
    }

    Duration interval() {
        return Collections.min(List.of(recoverAfter.dividedBy(BEATS_PER_RECOVERY), LONGEST_INTERVAL));
    }

    void beat() {
        renewOwn();
        Instant deadline = clock.instant().minus(recoverAfter);
        List<Claim> silent = claims.silentSince(deadline);
        Instant now = clock.instant();
        // Whatever kept this replica from the database may have kept the others from it too.
        if (now.isAfter(lastContact.plus(recoverAfter.dividedBy(2)))) {
            takesOverFrom = now.plus(recoverAfter);
        }
        lastContact = now;
        if (!now.isBefore(takesOverFrom)) {
            silent.forEach(claim -> takeOver(claim, deadline));
        }
    }

    private void renewOwn() {
        List<ClaimedTask> held = claimer.held();
        Set<Claim> ended = table.renew(held.stream().map(task -> task.claim).toList());
        for (ClaimedTask task : held) {
            if (ended.contains(task.claim)) {
                task.interrupt();
            } else if (task.method.dispatcher().engine().isPaused()) {
                task.withdraw();
            }
        }
    }

    /** A run that died counts as an attempt, or else a task that kills its process would do so for ever. */
    private void takeOver(Claim claim, Instant deadline) {
        DurableMethod method = methods.get(claim.method());
        if (method == null) {
            table.giveBack(List.of(claim));
            return;
        }
        LOG.warnf("The replica that was running task %s of %s is gone or out of reach", claim.id(), claim.method());
        RuntimeException failure =
                new IllegalStateException("The replica that ran this attempt died, or was out of reach for "
                        + "quarkus.pooled.durable.recover-after");
        Instant retryAt = method.hasAttemptAfter(claim) ? clock.instant() : null;
        claimer.recordFailure(new ClaimedTask(claim, method, never -> {}), failure, retryAt, deadline);
    }
}
