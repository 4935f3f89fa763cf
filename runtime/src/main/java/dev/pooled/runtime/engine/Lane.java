package dev.pooled.runtime.engine;

import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The waiting tasks that take their turns as one: those of one key, those of one fan-out, or those of one priority that
 * have no key. They start in order. Guarded by the engine's lock, except for {@link #users}.
 */
final class Lane extends IntrusiveList.Node<Lane> {

    /** Lets a lane be in a second list, that of the lanes which wait for a place in the queue. */
    final class InLine extends IntrusiveList.Node<InLine> {
        Lane lane() {
            return Lane.this;
        }
    }

    /** Null if the lane is for tasks with no key, and so lasts for ever. */
    final Lanes.@Nullable Entry entry;

    /** Whether the {@code per-key} settings apply. */
    final boolean limited;

    final Permits permits;
    final InLine inLine = new InLine();

    /** Retries that are due, and subtasks. They go first, and take none of the key's places in the queue. */
    final IntrusiveList<Task> continuing = new IntrusiveList<>();

    final IntrusiveList<Task> queued = new IntrusiveList<>();
    final IntrusiveList<Task> waitingForRoom = new IntrusiveList<>();

    /** The tasks that have this lane, or -1 once it has been removed. */
    final AtomicInteger users = new AtomicInteger();

    /** The waiting subtasks of the tasks that hold the key. Null until there is one. */
    @Nullable
    Set<Task> subtasksOfHolders;

    /** The tasks that hold the key. */
    int holders;

    /** When its rate lets it go on or can be forgotten, and what tells it from other lanes with that time. */
    long wakeAt = Alarm.NEVER;

    int ticket;

    /** Set when the drain has given up a retry of this key, which no later task may then overtake. */
    boolean abandoned;

    Lane(Lanes.@Nullable Entry entry, boolean limited, Permits permits) {
        this.entry = entry;
        this.limited = limited;
        this.permits = permits;
    }

    /** The task that starts next. */
    @Nullable
    Task head() {
        Task head = continuing.first();
        if (head == null) {
            head = queued.first();
        }
        return head == null ? waitingForRoom.first() : head;
    }

    IntrusiveList<Task> listFor(TaskState state) {
        return state == TaskState.QUEUED ? queued : state.waitsForRoom() ? waitingForRoom : continuing;
    }

    List<Task> toList() {
        List<Task> tasks = continuing.toList();
        tasks.addAll(queued.toList());
        tasks.addAll(waitingForRoom.toList());
        return tasks;
    }
}
