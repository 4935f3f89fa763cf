package dev.pooled.runtime.pool;

import static java.util.Objects.requireNonNull;

import dev.pooled.Outcome;
import dev.pooled.TaskInfo;
import dev.pooled.runtime.base.TransactionState;
import dev.pooled.runtime.context.ContextRunner;
import dev.pooled.runtime.context.Decoration;
import dev.pooled.runtime.context.MessageChannel;
import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.context.TaskScope;
import dev.pooled.runtime.context.Transactions;
import dev.pooled.runtime.engine.CurrentThread;
import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.future.Link;
import dev.pooled.runtime.future.PoolFuture;
import dev.pooled.runtime.future.Producer;
import dev.pooled.runtime.future.Promise;
import dev.pooled.runtime.scheduler.Task;
import dev.pooled.runtime.scheduler.TaskOptions;
import dev.pooled.runtime.scheduler.Trait;
import dev.pooled.runtime.scheduler.Traits;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A task of the application's: the context to run it in, and where its outcome goes. A subclass supplies the work. */
public abstract class Submission extends Task implements Producer, ContextRunner.Work {

    /** Who hears of it if the pool rejects the task. */
    enum Recipient {
        /** The caller, which gets an exception. */
        CALLER,
        /** Whoever reads the future. */
        FUTURE,
        /** Nobody: the call has returned, so the rejection is reported as a failure. */
        NOBODY
    }

    Recipient rejectionGoesTo = Recipient.FUTURE;

    private final ManagedPool pool;
    private final TaskContext context;

    /** Set before it is submitted, if it has a future. */
    private @Nullable Promise promise;

    /** Null unless it has had to wait for its caller's transaction. */
    private volatile @Nullable TransactionWait transactionWait;

    /** The channel for whose message it was made, until its first attempt is over. */
    private volatile @Nullable MessageChannel channel;

    /** The thread that is submitting it, and has yet to get its future. */
    private @Nullable Thread submitter;

    /** Leads to the stage that the body is waiting for or has returned. */
    private volatile @Nullable Link awaited;

    private volatile boolean settledEarly;

    /** Whether a delivery has reached the observers. */
    private volatile boolean reported;

    protected Submission(ManagedPool pool, Traits traits, TaskOptions options, TaskContext context) {
        super(traits, options);
        this.pool = pool;
        this.context = context;
    }

    // What a subclass supplies

    /** Does the work, in the task's context. */
    protected abstract @Nullable Object call() throws Exception;

    /** The work as {@code Class#method}. */
    public abstract String name();

    public List<@Nullable Object> arguments() {
        return List.of();
    }

    protected TaskTimer methodTimer() {
        return TaskTimer.NONE;
    }

    /** Called when the outcome has been reported, and before the future gets it. It may be called again after an error. */
    protected void ended(Outcome outcome, @Nullable Object result) {}

    // Submitting

    /** Has this task settle a promise, and returns that. */
    public final <P extends Promise> P completing(P target) {
        promise = target;
        target.producedBy(this);
        return target;
    }

    @Override
    public final boolean submit() {
        if (options().key() == null || !transactions().hasWaiting(keyInPool())) {
            submitter = Thread.currentThread();
            try {
                return engine().submit(this);
            } finally {
                submitter = null;
            }
        }
        // An earlier call of this key waits for the caller's transaction, and this one must not overtake it.
        if (has(Trait.AWAITED)) {
            engine().refuseBehindCommit(this);
            return false;
        }
        return holdUntilTransactionEnds(true);
    }

    /** Also throws the cancellation of a caller that was waiting for room. */
    @Override
    public final void submitOrThrow() {
        rejectionGoesTo = Recipient.CALLER;
        if (!submit()) {
            throwUnlessDiscarded();
        }
    }

    /** Submits this task once the caller's transaction has committed, or at once if there is none. */
    public final void submitAfterCommit() {
        switch (transactions().current()) {
            case NONE, SUSPENDED -> {
                pool.contexts()
                        .reactiveTransactions()
                        .requireNone(
                                name(), "Call it after the commit, as in Panache.withTransaction(...).invoke(...).");
                submitOrThrow();
            }
            case ROLLBACK_ONLY -> cancel(false);
            case ACTIVE -> holdUntilCommit();
        }
    }

    private void holdUntilCommit() {
        rejectionGoesTo = Recipient.CALLER;
        if (!holdUntilTransactionEnds(false)) {
            throwUnlessDiscarded();
        } else if (options().key() != null) {
            transactions().markWaiting(keyInPool());
        }
    }

    private boolean holdUntilTransactionEnds(boolean evenIfRolledBack) {
        if (!engine().hold(this)) {
            return false;
        }
        joinTransaction(new TransactionWait(committed -> {
            if (committed || evenIfRolledBack) {
                engine().submit(this);
            } else {
                cancel(false);
            }
        }));
        return true;
    }

    private void throwUnlessDiscarded() {
        if (outcome() == Outcome.REJECTED) {
            throw (RuntimeException) requireNonNull(engine().resultOf(this));
        }
        if (outcome() == Outcome.CANCELLED) {
            throw new CancellationException(
                    describe(false) + " was cancelled, because its caller was interrupted while it waited for room");
        }
    }

    @Override
    public final boolean findChannel() {
        MessageChannel found =
                has(Trait.SUBTASK) ? null : pool.contexts().channels().current();
        if (found != null) {
            found.callsPool(has(Trait.MAY_COME_FROM_STAGE));
            channel = found;
        }
        return found != null;
    }

    @Override
    public final void holdChannelBack() {
        MessageChannel held = channel;
        if (held != null) {
            held.holdBack(this);
        }
    }

    protected final void releaseChannel() {
        MessageChannel held = channel;
        if (held != null) {
            held.release(this);
            channel = null;
        }
    }

    @Override
    public final TransactionState callersTransaction() {
        // Any other caller might wait for the result before it ends its transaction.
        if (!has(Trait.NO_RESULT)) {
            return TransactionState.NONE;
        }
        if (ContextRunner.hasSuspendedTransaction()) {
            return TransactionState.SUSPENDED;
        }
        return rejectionGoesTo == Recipient.NOBODY
                ? TransactionState.NONE
                : transactions().current();
    }

    @Override
    public final void afterCallersTransaction(Runnable action) {
        TransactionWait held = transactionWait;
        TransactionWait wait = held == null ? new TransactionWait(committed -> {}) : held;
        wait.holdCallerBack(action);
        if (held == null) {
            joinTransaction(wait);
        }
    }

    private void joinTransaction(TransactionWait wait) {
        rejectionGoesTo = Recipient.NOBODY;
        transactionWait = wait;
        wait.join(transactions(), this);
    }

    private Object keyInPool() {
        return List.of(pool, requireNonNull(options().key()));
    }

    private Transactions transactions() {
        return pool.contexts().transactions();
    }

    // What futures and reports ask of it

    public final ManagedPool pool() {
        return pool;
    }

    public final TaskContext context() {
        return context;
    }

    public final @Nullable PoolFuture<?> future() {
        return promise == null ? null : promise.future();
    }

    @Override
    public final Engine engine() {
        return pool.engine();
    }

    @Override
    public final Task task() {
        return this;
    }

    @Override
    public void cancel(boolean interrupt) {
        if (!engine().cancel(this, interrupt)) {
            settle();
        }
    }

    @Override
    public final Link awaited() {
        Link link = awaited;
        if (link == null) {
            link = promise == null ? new Link() : new Link().from(promise.future());
            awaited = link;
        }
        return link;
    }

    @Override
    public final List<PoolFuture<?>> awaitedFutures() {
        Link link = awaited;
        return Stream.<PoolFuture<?>>of(future(), link == null ? null : link.target())
                .filter(Objects::nonNull)
                .toList();
    }

    @Override
    public final TaskInfo describe(boolean started) {
        return new TaskInfo(pool.name(), name(), arguments(), started);
    }

    @Override
    public final Map<String, Object> mdc() {
        return context.mdc();
    }

    // Running

    @Override
    public boolean isWanted() {
        return promise == null
                || !has(Trait.SKIPPED_IF_DONE)
                || !promise.future().hasResult();
    }

    @Override
    public @Nullable Object run(boolean borrowedThread) throws Exception {
        ContextRunner runner = context.runner();
        if (borrowedThread) {
            return runner.runOnBorrowedThread(mdc(), context.carried(), this);
        }
        return pool.stalls.wantsTask()
                ? pool.stalls.measure(() -> runner.runOnWorker(mdc(), context.carried(), this))
                : runner.runOnWorker(mdc(), context.carried(), this);
    }

    @Override
    public final @Nullable Object runIn(TaskScope scope) throws Exception {
        Decoration decoration = context.decoration();
        return decoration == null ? callIn(scope) : decoration.around(() -> callIn(scope));
    }

    private @Nullable Object callIn(TaskScope scope) throws Exception {
        Object returned = call();
        if (!has(Trait.MAY_RETURN_STAGE)) {
            return returned;
        }
        if (returned instanceof CompletionStage<?> stage && !PendingStage.isKnownToBeDone(stage)) {
            awaited().to(stage);
            return new PendingStage(stage, context, scope);
        }
        return PendingStage.valueOf((Future<?>) returned);
    }

    @Override
    public final void ran(long waitNanos, long runNanos) {
        pool.outcomes().ran(this, waitNanos, runNanos);
    }

    // Delivering the outcome

    @Override
    public final boolean hasCallbacks() {
        return promise != null && promise.future().hasDependents();
    }

    @Override
    public final boolean hasFailureObservers() {
        return isCounted() && pool.outcomes().areObserved();
    }

    @Override
    public void deliver(Outcome outcome, @Nullable Object result, boolean borrowedThread) {
        releaseChannel();
        TransactionWait wait = transactionWait;
        if (wait != null) {
            wait.leave();
        }
        try {
            report(outcome, result);
        } finally {
            Promise target = promise;
            if (target != null && borrowedThread && (submitter != Thread.currentThread() || hasCallbacks())) {
                pool.contexts().runApart(() -> target.settle(outcome, result));
            } else if (target != null) {
                target.settle(outcome, result);
            }
        }
    }

    private void report(Outcome outcome, @Nullable Object result) {
        try {
            if (outcome != Outcome.SUCCEEDED && !reported) {
                reported = true;
                pool.outcomes().ended(this, outcome, (Throwable) result);
            }
        } catch (VirtualMachineError error) {
            reported = false;
            throw error;
        } finally {
            ended(outcome, result);
        }
    }

    @Override
    public final void handedOff() {
        if (outcome() != Outcome.SUCCEEDED) {
            pool.outcomes().lateFutures.watch(this);
        }
    }

    /** Completes the future, without waiting any longer for a callback thread or for the observers. */
    final void settleLate() {
        Promise late = requireNonNull(promise);
        settledEarly |= !late.future().hasResult();
        // The delivery would no longer see that these are there.
        if (late.future().hasReader()) {
            late.future().markRead();
        }
        Runnable release = engine().keepBusy();
        try {
            asFollowUp(() -> late.settleAheadOfStages(requireNonNull(outcome()), engine().resultOf(this)));
            // A delivery that has yet to begin will run the stages. One that has begun may be stuck in an observer.
            if (reported || outcome() == Outcome.CANCELLED) {
                pool.outcomes().runOnCallbackThread(() -> asFollowUp(this::settle));
            }
        } finally {
            release.run();
        }
    }

    /** Whether its future has got its outcome ahead of the delivery. */
    final boolean wasSettledEarly() {
        return settledEarly;
    }

    private void asFollowUp(Runnable callbacks) {
        CurrentThread.runStage(origin, callbacks);
    }

    private void settle() {
        if (promise != null) {
            settledEarly |= !promise.future().hasResult();
            promise.settle(requireNonNull(outcome()), engine().resultOf(this));
        }
    }
}
