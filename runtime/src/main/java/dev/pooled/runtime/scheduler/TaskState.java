package dev.pooled.runtime.scheduler;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Where a task is. {@link #next} is the table of its legal changes. */
enum TaskState {
    /** Only its submitter knows of it, and it has not been counted. */
    NEW,
    /** It has been accepted, and will be submitted when its caller's transaction commits. */
    HELD,
    /** The pool is full, and the submitter waits with it for room. */
    BLOCKED,
    /** The pool is full, and it waits for room alone, because its submitter could neither wait nor run it. */
    DEFERRED,
    /** It has a place in the queue. */
    QUEUED,
    /** It is a subtask, which waits for its turn without a place. */
    WAITING_SUBTASK,
    /** The time for its next attempt has come, and it waits for its turn. */
    RETRY_DUE,
    /** It has a slot, and the next free worker takes it. */
    READY,
    /** Its body is running, on a worker or on its caller, or a worker has prefetched it. */
    RUNNING,
    /** Its body has returned a stage that is unfinished. */
    AWAITING_STAGE,
    /** It is a fan-out whose items are under way. */
    AWAITING_ITEMS,
    /** An attempt has failed, and it waits for the time of the next. */
    BACKING_OFF,
    /** It has an outcome, which the thread that ended it is delivering. */
    ENDED,
    /** It has an outcome, which the timer is about to give to a callback thread. */
    UNDELIVERED,
    /** It has an outcome, which a callback thread is delivering or will deliver. */
    HANDED_OFF,
    /** Its outcome has been delivered. */
    DONE;

    static final int COUNT = values().length;

    private static final List<Set<TaskState>> NEXT =
            Stream.of(values()).map(TaskState::next).toList();

    /** The legal changes of state. Beside these, a task that has no outcome can always end. */
    private Set<TaskState> next() {
        return switch (this) {
            case NEW -> EnumSet.of(HELD, BLOCKED, DEFERRED, QUEUED, WAITING_SUBTASK, READY, RUNNING);
            case HELD -> EnumSet.of(DEFERRED, QUEUED, READY);
            case BLOCKED -> EnumSet.of(DEFERRED, QUEUED, READY, RUNNING);
            case DEFERRED -> EnumSet.of(QUEUED, READY, RUNNING);
            case QUEUED, WAITING_SUBTASK, RETRY_DUE -> EnumSet.of(READY, RUNNING);
            case READY -> EnumSet.of(RUNNING);
            case RUNNING -> EnumSet.of(READY, AWAITING_STAGE, AWAITING_ITEMS, BACKING_OFF);
            case AWAITING_STAGE -> EnumSet.of(BACKING_OFF);
            case BACKING_OFF -> EnumSet.of(RETRY_DUE);
            case ENDED, HANDED_OFF -> EnumSet.of(UNDELIVERED, DONE);
            case UNDELIVERED -> EnumSet.of(HANDED_OFF, DONE);
            case AWAITING_ITEMS, DONE -> EnumSet.noneOf(TaskState.class);
        };
    }

    boolean mayBecome(TaskState next) {
        return NEXT.get(ordinal()).contains(next) || (!hasOutcome() && (next == ENDED || next == UNDELIVERED));
    }

    boolean hasOutcome() {
        return compareTo(ENDED) >= 0;
    }

    boolean waitsForRoom() {
        return this == BLOCKED || this == DEFERRED;
    }

    boolean waitsForTurn() {
        return this == QUEUED || this == WAITING_SUBTASK || this == RETRY_DUE;
    }

    boolean isInBacklog() {
        return waitsForRoom() || waitsForTurn();
    }

    boolean hasThreadOrSlot() {
        return this == READY || this == RUNNING;
    }

    boolean isInAttempt() {
        return this == RUNNING || this == AWAITING_STAGE || this == AWAITING_ITEMS;
    }

    boolean isBeingDelivered() {
        return this == ENDED || this == HANDED_OFF;
    }
}
