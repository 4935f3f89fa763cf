package dev.pooled.runtime.task;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.pooled.TaskFailed;
import dev.pooled.TaskInfo;
import dev.pooled.runtime.context.Contexts;
import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.engine.Host;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Makes sure that no failure is silent: fires {@link TaskFailed}, and logs what nobody else will see. */
public final class FailureReports {

    private static final Logger LOG = Logger.getLogger(FailureReports.class);

    /** How long a future waits for the observers of its failure. */
    private static final long OBSERVER_HEAD_START_NANOS = MILLISECONDS.toNanos(200);

    /** Past this many failed futures, the oldest is judged early, so that a flood of failures cannot fill the heap. */
    private static final int MAX_WATCHED = 10_000;

    private record Watched(TaskFuture<?> future, String task, Throwable failure, long since) {}

    private final Host host;
    private final Events events;
    private final Contexts contexts;
    private final boolean observed;
    private final long readWithinNanos;
    private final Deque<Watched> watched = new ArrayDeque<>();

    public FailureReports(Host host, Events events, Contexts contexts, Duration readWithin) {
        this.host = host;
        this.events = events;
        this.contexts = contexts;
        this.observed = events.isObserved(TaskFailed.class);
        this.readWithinNanos = NANOSECONDS.convert(readWithin);
    }

    /** Reports in the task's context, so that the log line has its MDC and the observers its identity. */
    void report(TaskInfo task, Throwable failure, TaskContext context, @Nullable Runnable completeFuture) {
        if (completeFuture != null && !observed) {
            return;
        }
        AtomicBoolean told = new AtomicBoolean();
        Runnable tell = () -> {
            told.set(true);
            if (completeFuture == null) {
                LOG.errorf(failure, "%s failed", task);
            }
            events.fire(new TaskFailed(task.pool(), task.name(), task.arguments(), failure));
        };
        Future<?> impatience = completeFuture == null
                ? null
                : host.schedule(() -> host.handOff(completeFuture), OBSERVER_HEAD_START_NANOS);
        try {
            context.run(tell);
        } catch (RuntimeException contextIsBroken) {
            // Which may be the very reason that the task failed.
            if (!told.get()) {
                contexts.blank().run(tell);
            }
        }
        if (impatience != null) {
            impatience.cancel(false);
        }
    }

    void logUnlessRead(TaskFuture<?> future, String task, Throwable failure) {
        future.countDependentsAsReaders();
        Watched evicted;
        synchronized (watched) {
            watched.addLast(new Watched(future, task, failure, host.now()));
            evicted = watched.size() > MAX_WATCHED ? watched.pollFirst() : null;
            if (watched.size() == 1) {
                sweepIn(readWithinNanos);
            }
        }
        if (evicted != null) {
            logIfUnread(evicted);
        }
    }

    private void sweepIn(long nanos) {
        host.schedule(() -> host.handOff(() -> sweep(readWithinNanos)), nanos);
    }

    /** Logs the unread failures that are still being waited on, because the application is stopping. */
    public void flush() {
        sweep(0);
    }

    private void sweep(long minimumAge) {
        List<Watched> due = new ArrayList<>();
        synchronized (watched) {
            long now = host.now();
            while (!watched.isEmpty() && now - watched.getFirst().since() >= minimumAge) {
                due.add(watched.removeFirst());
            }
            if (!watched.isEmpty()) {
                sweepIn(Math.max(readWithinNanos - (now - watched.getFirst().since()), readWithinNanos / 10));
            }
        }
        due.forEach(FailureReports::logIfUnread);
    }

    private static void logIfUnread(Watched entry) {
        if (!entry.future().isRead()) {
            LOG.errorf(entry.failure(), "%s failed, and nothing has read its future", entry.task());
        }
    }
}
