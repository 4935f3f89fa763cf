package dev.pooled.runtime.scheduler;

import dev.pooled.Outcome;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One submission, with all that the scheduler knows of it. A subclass supplies the {@link TaskHooks}. */
public abstract class Task extends IntrusiveList.Node<Task> implements TaskHooks {

    /** Marks the work that this task sets off. */
    public final Origin origin = new Origin();

    /** The error that kept a thread from moving the task on, for {@link Recovery}. That thread may be unable to call a setter. */
    public volatile @Nullable Throwable error;

    private final TaskOptions options;

    // Written by the submitter, before it takes the lock.

    Traits traits;
    long submittedAt;

    /** The lane of its key, if it has one. */
    @Nullable
    Lane lane;

    // Written under the lock.

    /** Changed by {@link Tasks} alone. */
    TaskState state = TaskState.NEW;

    /** Set once. Writing it publishes {@link #result}. */
    volatile @Nullable Outcome outcome;

    /** The value, the failure of the body, or the {@link Refusal}. */
    @Nullable
    Object result;

    /** The traits under which {@link Tasks} has counted it in its state. */
    int countedTraits;

    /** Whether its outcome is in the pool's figures. */
    boolean counted;

    /** Its place in the order of the queue. */
    int ticket;

    /** Its entry in the {@link AgeIndex}, while it is there. */
    @Nullable
    TaskEntry age;

    /** For a task with a key: its entry among those that wait, or among those that hold the key. */
    @Nullable
    TaskEntry keyed;

    boolean holdsKey;
    boolean hasLeftLane;

    /** The submitter that is parked until this task finds room. */
    @Nullable
    Waiter waiter;

    /** When {@code queue-timeout} ends its wait. */
    long expiresAt;

    /** The run of its latest attempt. Null if it never started. */
    @Nullable
    Run run;

    /** How many bodies are running for it: its own, and those of its subtasks. */
    int bodies;

    /** The attempts that have failed and are to be made again. */
    volatile int failedAttempts;

    /** Whether what the last failed attempt left behind has yet to be closed. */
    boolean cleaningUp;

    // Written with no lock.

    /** The thread that is delivering the outcome. Writing it publishes {@link #deliveryBeganAt}. */
    volatile @Nullable Thread deliverer;

    long deliveryBeganAt;

    private volatile @Nullable RuntimeException exception;

    protected Task(Traits traits, TaskOptions options) {
        this.traits = options.attempts() > 1 && !traits.has(Trait.EXTERNAL) ? traits.with(Trait.MAY_RETRY) : traits;
        this.options = options;
        origin.mayReturnStage = traits.has(Trait.MAY_RETURN_STAGE);
    }

    public final boolean has(Trait trait) {
        return traits.has(trait);
    }

    public final TaskOptions options() {
        return options;
    }

    /** Notes the circumstances in which it is offered to its pool. */
    public final void offer(long now, @Nullable Origin parent, boolean mayComeFromStage) {
        submittedAt = now;
        if (parent != null) {
            origin.parent = parent;
            traits = traits.with(Trait.FOLLOW_UP).with(Trait.GROWS_POOL);
        }
        if (mayComeFromStage) {
            traits = traits.with(Trait.MAY_COME_FROM_STAGE);
        }
        if (findChannel()) {
            traits = traits.with(Trait.FOR_MESSAGE);
        }
    }

    /** The attempt that it is making or waiting for, from 1. */
    public int attempt() {
        return failedAttempts + 1;
    }

    /** The run of its latest attempt, or null if it has not started. */
    public final @Nullable Run latestRun() {
        return run;
    }

    public final boolean hasStarted() {
        return run != null;
    }

    /** Whether it may yet have to wait for a thread. A prefetched task has started, but can be taken back until its body begins. */
    public final boolean mayNeedThread() {
        Run latest = run;
        return outcome == null && (latest == null || latest.beganAt == Run.NOT_BEGUN || has(Trait.MAY_RETRY));
    }

    /** How it has ended, or null if it has not. */
    public final @Nullable Outcome outcome() {
        return outcome;
    }

    /** Whether it has ended, and is in the pool's counts. */
    public final boolean isCounted() {
        return outcome != null && counted;
    }

    /** The value or the failure of a task that has ended. The exception for a refusal is made only now, and only once. */
    public final @Nullable Object result(Function<Refusal, RuntimeException> exceptions) {
        if (!(result instanceof Refusal refusal)) {
            return result;
        }
        if (exception == null) {
            RuntimeException made = exceptions.apply(refusal);
            synchronized (this) {
                exception = exception == null ? made : exception;
            }
        }
        return exception;
    }

    /** Notes that the current thread delivers the outcome from now on. */
    public final void beginDelivery(long now) {
        deliveryBeganAt = now;
        deliverer = Thread.currentThread();
    }

    /** Whether its delivery has been left to a callback thread. */
    public final boolean isHandedOff() {
        return state == TaskState.HANDED_OFF;
    }

    /** Whether {@code queue-timeout} and {@code discard-oldest} apply. */
    final boolean isDroppable() {
        return has(Trait.DROPPABLE) && run == null;
    }

    /** Whether its future or its being {@code void} lets a policy discard it, rather than throw. */
    final boolean isDiscardable() {
        return has(Trait.DROPPABLE) || has(Trait.HAS_ITEMS);
    }

    final boolean isAcceptedInDrain() {
        return has(Trait.FOLLOW_UP) || has(Trait.WAS_HELD) || has(Trait.MAY_COME_FROM_STAGE);
    }

    /** From 0 for the highest. */
    final int priority() {
        return options.priority().ordinal();
    }

    /** Its lane, if the {@code per-key} settings apply to that. */
    final @Nullable Lane limitedLane() {
        return lane != null && lane.limited ? lane : null;
    }

    /** The one of two tasks that has waited longer. Tickets wrap around, so only their difference means anything. */
    static @Nullable Task older(@Nullable Task one, @Nullable Task other) {
        return one == null || (other != null && other.ticket - one.ticket < 0) ? other : one;
    }
}
