package dev.pooled.runtime.scheduler;

/** One fact about a task that a rule asks for. No rule asks what kind of task it is. */
public enum Trait {
    /** It takes no place, because it belongs to work that has been accepted. So it is never refused for want of room. */
    SUBTASK,
    /** Its submitter keeps it outside the pool, and submits it again after a failure or a shutdown. */
    EXTERNAL,
    /** The pool adds a thread for it rather than leave it waiting. */
    GROWS_POOL,
    /** Another task has set it off. */
    FOLLOW_UP,
    /** It has several attempts, and keeps its place between them. */
    MAY_RETRY,
    /** It was accepted before it was submitted, to wait for its caller's transaction. */
    WAS_HELD,
    /** It is made for a message, whose channel can be held back in place of its submitter's thread. */
    FOR_MESSAGE,
    /** It may expire or be discarded while it waits. */
    DROPPABLE,
    /** Its submitter gets a future, and may go on to wait for that. */
    AWAITED,
    /** Nobody gets its result. */
    NO_RESULT,
    /** It is an asynchronous stage of a future. */
    STAGE,
    /** It is a stage that the end of its input has set off, on a thread that did not ask for it. */
    STARTED_BY_COMPLETION,
    /** Some task was waiting for its returned stage at the time of the call, which may come from that stage's callback. */
    MAY_COME_FROM_STAGE,
    /** A future that its body returns stands for its result. */
    MAY_RETURN_STAGE,
    /** It is skipped if its future is done before it starts, as the JDK's stages are. */
    SKIPPED_IF_DONE,
    /** It is a fan-out, which runs none of the application's code itself. */
    HAS_ITEMS,
    /** It is an item of a fan-out. */
    IS_ITEM,
    /** It is the rest of a task that has started, and so waits for no pause, rate or turn. */
    RESUMES;

    /** {@link Tasks} counts the tasks in each state that have one of the first so many. */
    static final int COUNTED = WAS_HELD.ordinal() + 1;
}
