package dev.pooled.runtime.engine;

/** Where a task is. The constants are in the order in which a task can pass through them. */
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

    /** A task only moves forward, unless it is reclaimed, or an attempt or a delivery is made again. */
    boolean mayBecome(TaskState next) {
        return ordinal() < next.ordinal()
                || (this == RUNNING && next == READY)
                || (this == BACKING_OFF && next == RETRY_DUE)
                || (this == HANDED_OFF && next == UNDELIVERED);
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
