package dev.pooled.runtime.scheduler;

import static dev.pooled.runtime.scheduler.Trait.AWAITED;
import static dev.pooled.runtime.scheduler.Trait.DROPPABLE;
import static dev.pooled.runtime.scheduler.Trait.GROWS_POOL;
import static dev.pooled.runtime.scheduler.Trait.MAY_RETURN_STAGE;
import static dev.pooled.runtime.scheduler.Trait.SKIPPED_IF_DONE;

/** A set of {@link Trait}s, with a bit for each. The constants are the kinds of task. */
public record Traits(int bits) {

    /** A runnable given to {@code execute}. It may hide someone else's future, so it is never dropped. */
    public static final Traits BARE = new Traits(0);

    /** A call of a {@code void} method. */
    public static final Traits VOID = BARE.with(DROPPABLE).with(Trait.NO_RESULT);

    /** A call of a method that returns a future or a {@code Uni}. */
    public static final Traits RESULT = BARE.with(DROPPABLE).with(AWAITED).with(MAY_RETURN_STAGE);

    /** Work that an executor returns a future for. */
    public static final Traits SUBMITTED = BARE.with(DROPPABLE).with(AWAITED).with(SKIPPED_IF_DONE);

    /** An asynchronous stage. */
    public static final Traits STAGE = BARE.with(DROPPABLE).with(Trait.STAGE).with(SKIPPED_IF_DONE);

    /** A call of {@code map} or {@code forEach}. It keeps one place while its items run. */
    public static final Traits FAN_OUT =
            BARE.with(Trait.HAS_ITEMS).with(AWAITED).with(GROWS_POOL).with(SKIPPED_IF_DONE);

    private static final Traits SUBTASK = BARE.with(Trait.SUBTASK).with(GROWS_POOL);

    /** One item of a fan-out. */
    public static final Traits ITEM = SUBTASK.with(Trait.IS_ITEM);

    /** The rest of a call, after an interceptor has changed threads. */
    public static final Traits PART = SUBTASK.with(Trait.RESUMES).with(MAY_RETURN_STAGE);

    /** One attempt at work that waits somewhere else, such as in a database. */
    public static final Traits EXTERNAL = SUBTASK.with(Trait.EXTERNAL);

    public boolean has(Trait trait) {
        return ((bits >> trait.ordinal()) & 1) != 0;
    }

    public Traits with(Trait trait) {
        return new Traits(bits | (1 << trait.ordinal()));
    }
}
