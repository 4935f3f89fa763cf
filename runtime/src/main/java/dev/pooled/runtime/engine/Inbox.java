package dev.pooled.runtime.engine;

import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Where submitters leave tasks without taking the pool's lock: a stack, linked through the tasks, that is closed unless
 * a {@link Solo} has opened it. It never takes more than the pool has room for, so a task in it is an accepted one.
 */
final class Inbox {

    private static final Object EMPTY = new Object();

    private static final AtomicReferenceFieldUpdater<Inbox, @Nullable Object> TOP =
            AtomicReferenceFieldUpdater.newUpdater(Inbox.class, Object.class, "top");

    /** The newest task, whose ticket is the number of tasks here; or {@link #EMPTY}; or null while closed. */
    private volatile @Nullable Object top;

    /**
     * Written under the pool's lock, before the {@link #top} that it goes with. It is at least one, so a submitter that
     * finds {@link #EMPTY} needs no newer value than the one that it read.
     */
    private int capacity = 1;

    /** Takes a task that has never been offered before. Returns false if it has to go through the lock instead. */
    boolean offer(Task task) {
        for (Object seen = top; seen != null; seen = top) {
            int depth = depthOf(seen);
            if (depth >= capacity) {
                break;
            }
            task.ticket = depth + 1;
            task.next = seen instanceof Task older ? older : null;
            if (TOP.compareAndSet(this, seen, task)) {
                return true;
            }
        }
        return false;
    }

    boolean hasTasks() {
        return top instanceof Task;
    }

    /**
     * Empties the inbox, oldest task first. Needs the pool's lock.
     *
     * @param room how many more tasks the pool can take, those here included. The inbox is open for any that is left.
     * @return whether it is open
     */
    boolean drain(int room, Consumer<Task> receiver) {
        Object seen;
        int left;
        do {
            seen = top;
            left = room - depthOf(seen);
            if (left > 0) {
                // Safe even if the swap fails: it is less than the room, so it can only turn a submitter away too soon.
                capacity = left;
            } else if (seen == null) {
                return false;
            }
        } while (!TOP.compareAndSet(this, seen, left > 0 ? EMPTY : null));

        Task task = seen instanceof Task newest ? reversed(newest) : null;
        while (task != null) {
            Task newer = task.next;
            task.next = null;
            receiver.accept(task);
            task = newer;
        }
        return left > 0;
    }

    private static int depthOf(@Nullable Object top) {
        return top instanceof Task task ? task.ticket : 0;
    }

    private static @Nullable Task reversed(Task first) {
        Task reversed = null;
        for (Task task = first; task != null; ) {
            Task rest = task.next;
            task.next = reversed;
            reversed = task;
            task = rest;
        }
        return reversed;
    }
}
