package dev.pooled.runtime.scheduler;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Marks <em>follow-up work</em>: what a task sets off from its thread, from its stages or from callbacks that carry its
 * context. Each task has one. It holds nothing of the task, so a callback can keep it for any length of time.
 */
public final class Origin {

    /** Written under the lock of the task's pool, and read without it. */
    boolean finished;

    /** The pool that has started the task. */
    @Nullable
    String pool;

    /** The lane whose key the task holds, or its parent does. Null once the task has ended. */
    volatile @Nullable Lane key;

    /** Whether the task may return a stage, and so may wait for its callbacks with no thread. */
    boolean mayReturnStage;

    /** That of the task which has set this one off, and may be waiting for it. Null once this one is finished. */
    @Nullable
    Origin parent;

    /** That of the task itself, if this one counts only {@link #untilFinished}. */
    private final @Nullable Origin original;

    /** What counts in its place after that. */
    private final @Nullable Origin afterwards;

    Origin() {
        this(null, null);
    }

    private Origin(@Nullable Origin original, @Nullable Origin afterwards) {
        this.original = original;
        this.afterwards = afterwards;
    }

    /** For follow-up work whose task is not known. */
    public static Origin unknown() {
        return new Origin();
    }

    /** For callbacks that can go on for ever, such as those of a ticker. They count only while the task is unfinished. */
    public Origin untilFinished(@Nullable Origin then) {
        return new Origin(ofTask(), then);
    }

    /** The one that counts now, if any. */
    public static @Nullable Origin current(@Nullable Origin origin) {
        return origin != null && origin.original != null && origin.original.finished
                ? current(origin.afterwards)
                : origin;
    }

    /** Whether the task's outcome has been delivered. The answer may be a little out of date. */
    public boolean isFinished() {
        return ofTask().finished;
    }

    /** Null until the task has started. */
    public @Nullable String pool() {
        return ofTask().pool;
    }

    /** This one and those that it follows from, as long as each is unfinished. */
    public Stream<Origin> unfinishedLineage() {
        return Stream.iterate(ofTask(), each -> each != null && !each.isFinished(), each -> each.ofTask().parent);
    }

    public boolean holdsKey() {
        return ofTask().key != null;
    }

    public boolean holdsKeyOf(Task other) {
        return other.lane != null && ofTask().key == other.lane;
    }

    public boolean mayReturnStage() {
        return ofTask().mayReturnStage;
    }

    /** For another caller's callback, which follows from the task but does not hold its key. */
    public Origin withoutKey() {
        if (!holdsKey()) {
            return this;
        }
        Origin keyless = unknown();
        keyless.pool = pool();
        return keyless;
    }

    private Origin ofTask() {
        return original == null ? this : original;
    }
}
