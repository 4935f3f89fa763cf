package dev.pooled.runtime.scheduler;

import static java.util.Objects.requireNonNull;

import dev.pooled.runtime.base.Alarm;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The waiting tasks that take their turns as one: those of one key, those of one fan-out, or those of one priority that
 * have no key. They start in order. Guarded by the lock, except for {@link #users}.
 */
final class Lane extends IntrusiveList.Node<Lane> {

    /** Lets a lane be in a second list, that of the lanes which have deferred tasks. */
    final class InLine extends IntrusiveList.Node<InLine> {
        Lane lane() {
            return Lane.this;
        }
    }

    /** Null if the lane is for tasks with no key, and so lasts for ever. */
    final Lanes.@Nullable Entry entry;

    /** Whether the {@code per-key} settings apply. */
    final boolean limited;

    final Permits permits = new Permits();
    final InLine inLine = new InLine();

    /** Retries that are due, and subtasks. They go first, and take none of the key's places in the queue. */
    final IntrusiveList<Task> continuing = new IntrusiveList<>();

    final IntrusiveList<Task> queued = new IntrusiveList<>();
    final IntrusiveList<Task> deferred = new IntrusiveList<>();
    final IntrusiveList<Task> blocked = new IntrusiveList<>();

    /** The tasks that have this lane, or -1 once it has been removed. */
    final AtomicInteger users = new AtomicInteger();

    /** The tasks that hold the key, except for any that are waiting in this lane for their next attempt. */
    final IntrusiveList<TaskEntry> holding = new IntrusiveList<>();

    /** How many calls hold the key. A fan-out is one call. */
    int calls;

    /** How many tasks hold the key that run the application's code. For a fan-out, these are its items. */
    int bodies;

    /** Its place among the lanes that wait for a place in the queue. */
    RoomLine.@Nullable Position position;

    /** When its rate lets it go on or can be forgotten, and what tells it from other lanes with that time. */
    long wakeAt = Alarm.NEVER;

    int ticket;

    /** Set when the drain has given up a retry of this key, which no later task may then overtake. */
    boolean abandoned;

    Lane(Lanes.@Nullable Entry entry, boolean limited) {
        this.entry = entry;
        this.limited = limited;
    }

    /** The task that starts next. */
    @Nullable
    Task head() {
        Task head = continuing.first();
        if (head == null) {
            head = queued.first();
        }
        return head == null ? firstWaitingForRoom() : head;
    }

    /** A deferred task has been accepted, and so goes before one whose caller is still waiting. */
    @Nullable
    Task firstWaitingForRoom() {
        return deferred.size() > 0 ? deferred.first() : blocked.first();
    }

    IntrusiveList<Task> listFor(TaskState state) {
        return switch (state) {
            case QUEUED -> queued;
            case DEFERRED -> deferred;
            case BLOCKED -> blocked;
            default -> continuing;
        };
    }

    KeyBacklog backlog() {
        return new KeyBacklog(
                requireNonNull(entry).key.value(),
                continuing.size() + queued.size() + deferred.size() + blocked.size());
    }

    List<Task> toList() {
        return Stream.of(continuing, queued, deferred, blocked)
                .flatMap(list -> list.toList().stream())
                .toList();
    }
}
