package dev.pooled.runtime.pool;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.pooled.runtime.base.Alarm;
import dev.pooled.runtime.base.Host;
import java.lang.ref.WeakReference;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;

/**
 * Sees to it that the future of a task which has failed does not wait long for a callback thread or for observers. When
 * its time is up it is completed on another thread, and only its stages have to wait.
 */
final class LateFutures {

    private static final long LONGEST_WAIT_NANOS = MILLISECONDS.toNanos(200);

    /** Weak, because most tasks are delivered long before they are due, and the engine holds the others. */
    private record Watched(WeakReference<Submission> task, long due) {}

    private final Queue<Watched> watched = new ConcurrentLinkedQueue<>();
    private final Host host;
    private final Executor promptThreads;

    private final Alarm alarm;

    LateFutures(Host host, Executor promptThreads) {
        this.host = host;
        this.promptThreads = promptThreads;

        this.alarm = host.newAlarm(this::settleDue);
    }

    void watch(Submission task) {
        if (task.future() == null) {
            return;
        }
        long due = host.now() + LONGEST_WAIT_NANOS;
        watched.add(new Watched(new WeakReference<>(task), due));
        alarm.ringBy(due);
    }

    private void settleDue() {
        Watched first;
        while ((first = watched.peek()) != null && first.due() <= host.now()) {
            Submission task = first.task().get();
            if (task != null && !task.origin.isFinished()) {
                promptThreads.execute(task::settleLate);
            }
            watched.remove();
        }
        if (first != null) {
            alarm.ringBy(first.due());
        }
    }
}
