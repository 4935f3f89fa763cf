package dev.pooled.runtime.pool;

import static java.util.Objects.requireNonNull;

import dev.pooled.Outcome;
import dev.pooled.TaskInfo;
import dev.pooled.runtime.context.ContextRunner;
import dev.pooled.runtime.context.Decoration;
import dev.pooled.runtime.context.Failures;
import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.context.TaskScope;
import dev.pooled.runtime.context.Transactions;
import dev.pooled.runtime.engine.CallersTransaction;
import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.engine.Task;
import dev.pooled.runtime.engine.TaskOptions;
import dev.pooled.runtime.future.Link;
import dev.pooled.runtime.future.PoolFuture;
import dev.pooled.runtime.future.Producer;
import dev.pooled.runtime.future.Promise;
import dev.pooled.runtime.monitor.StallSampler;
import dev.pooled.runtime.report.FailureReports;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.eclipse.microprofile.context.spi.ThreadContextSnapshot;
import org.jspecify.annotations.Nullable;

/** One call as a task: its work, the context to run that in, and where its outcome goes. */
public final class Submission<W> extends Task implements Producer, ContextRunner.Work {

    /** Who hears of it if the pool rejects the task. */
    private enum Listener {
        /** The caller, which gets an exception. */
        CALLER,
        /** Whoever reads the future. */
        FUTURE,
        /** Nobody: the call has returned, so the rejection is reported as a failure. */
        NOBODY
    }

    private final TaskSite<W> site;
    private final W work;
    private final @Nullable Promise promise;
    private final TaskContext context;

    private Listener listener = Listener.FUTURE;

    /** Removes this task's callback from the caller's transaction, which may outlast any number of tasks. */
    private volatile @Nullable Runnable leaveTransaction;

    /** Leads from the future to the stage that the body is waiting for or has returned. */
    private @Nullable Link awaited;

    /** Null unless the method has other interceptors. */
    private volatile @Nullable Attempt attempt;

    /** Whether the work will be submitted again as another task, after this one has failed. */
    private volatile boolean hasNextAttempt;

    /** Whether a delivery has reached the observers. */
    private volatile boolean reported;

    Submission(TaskSite<W> site, W work, TaskOptions options, @Nullable Promise promise, TaskContext context) {
        super(site.kind(), options);
        this.site = site;
        this.work = requireNonNull(work);
        this.promise = promise;
        this.context = context;
        if (promise != null) {
            promise.producedBy(this);
        }
    }

    // Submitting

    /** Submits this task. Returns false if that ended it, which its future tells of. */
    public boolean submit() {
        if (options().key() == null || !transactions().hasWaiting(keyInPool())) {
            return engine().submit(this);
        }
        // An earlier call of this key waits for the caller's transaction, and this one must not overtake it.
        if (kind().isAwaited()) {
            engine().refuseBehindCommit(this);
            return false;
        }
        return holdUntilTransactionEnds(true);
    }

    private Object keyInPool() {
        return List.of(engine(), requireNonNull(options().key()));
    }

    /** Submits this task. A rejection is thrown, and so is the cancellation of a caller that waited for room. */
    public void submitOrThrow() {
        listener = Listener.CALLER;
        if (!submit()) {
            throwUnlessDiscarded();
        }
    }

    /** Submits this task once the caller's transaction has committed, or at once if there is none. */
    public void submitAfterCommit() {
        switch (transactions().current()) {
            case NONE -> submitOrThrow();
            case ROLLBACK_ONLY -> cancel(false);
            case ACTIVE -> holdUntilCommit();
        }
    }

    private void holdUntilCommit() {
        listener = Listener.CALLER;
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
        whenTransactionEnds(committed -> {
            if (committed || evenIfRolledBack) {
                engine().submit(this);
            } else {
                cancel(false);
            }
        });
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
    protected CallersTransaction callersTransaction() {
        // Any other caller might wait for the result before it ends its transaction.
        if (kind() != Kind.VOID || listener == Listener.NOBODY) {
            return CallersTransaction.NONE;
        }
        return switch (transactions().current()) {
            case NONE -> CallersTransaction.NONE;
            case ACTIVE -> CallersTransaction.ACTIVE;
            case ROLLBACK_ONLY -> CallersTransaction.ROLLBACK_ONLY;
        };
    }

    @Override
    protected void afterCallersTransaction(Runnable action) {
        Thread caller = Thread.currentThread();
        whenTransactionEnds(committed -> {
            // Any other thread, such as the one that times transactions out, is not the producer to be slowed down.
            if (Thread.currentThread().equals(caller)) {
                action.run();
            }
        });
    }

    private void whenTransactionEnds(Consumer<Boolean> callback) {
        listener = Listener.NOBODY;
        Runnable leave = transactions().whenEnded(callback);
        leaveTransaction = leave;
        if (outcome() != null) {
            leave.run();
        }
    }

    private Transactions transactions() {
        return dispatcher().contexts().transactions();
    }

    // What the future asks of its task

    @Override
    public Engine engine() {
        return dispatcher().engine();
    }

    @Override
    public Task task() {
        return this;
    }

    @Override
    public void cancel(boolean interrupt) {
        Attempt current = attempt;
        if (current != null && interrupt && outcome() == null) {
            current.interruptOnCancel();
        }
        if (!engine().cancel(this, interrupt)) {
            settle();
        }
    }

    @Override
    public void resultNotNeeded() {
        if (site.followsJdk()) {
            engine().withdraw(this);
        }
    }

    @Override
    public @Nullable Link awaited() {
        if (awaited == null && promise != null) {
            awaited = new Link().from(promise.future());
        }
        return awaited;
    }

    // What the engine asks of it

    @Override
    protected TaskInfo describe(boolean started) {
        Body<W> body = site.body();
        return new TaskInfo(engine().pool(), body.name(work), body.arguments(work), started);
    }

    @Override
    protected String signature() {
        return site.body().signature(work);
    }

    @Override
    protected Map<String, Object> mdc() {
        return context.mdc();
    }

    @Override
    protected int attempt() {
        return super.attempt() + site.body().earlierAttempts(work);
    }

    @Override
    protected boolean hasCallbacks() {
        return promise != null && promise.future().hasDependents();
    }

    @Override
    protected boolean isCountedAs(Outcome outcome) {
        return switch (kind()) {
            case PART -> promise == null;
            // It goes on in its database after any other end.
            case STORED -> outcome == Outcome.SUCCEEDED || (isFailure(outcome) && !hasNextAttempt);
            // Its items are the tasks, unless the pool refuses the call or gives it up.
            case FAN_OUT -> !hasStarted() || outcome == Outcome.ABANDONED;
            default -> true;
        };
    }

    private static boolean isFailure(Outcome outcome) {
        return outcome == Outcome.FAILED || outcome == Outcome.TIMED_OUT;
    }

    @Override
    protected void failing(Throwable failure) {
        hasNextAttempt = site.body().hasNextAttempt(work, failure);
    }

    @Override
    protected boolean isTimed() {
        return kind() != Kind.FAN_OUT;
    }

    @Override
    protected boolean isRetriable(Throwable failure) {
        return site.body().isRetriable(failure);
    }

    @Override
    protected @Nullable Duration requestedDelay(Throwable failure) {
        return Failures.requestedDelay(failure);
    }

    @Override
    protected void attemptFailed(Outcome outcome, Throwable failure) {
        endAttempt(outcome);
        dispatcher().noteRetriedFailure(signature(), outcome, failure);
    }

    private void endAttempt(Outcome outcome) {
        Attempt current = attempt;
        if (current != null) {
            current.ended(outcome);
        }
    }

    @Override
    protected @Nullable Task awaitedSubtask() {
        return site.body().awaitedSubtask(work);
    }

    @Override
    protected boolean hasFailureObservers() {
        return isCounted() && dispatcher().failures().areObserved();
    }

    @Override
    protected boolean mayReturnStage() {
        return site.flattens();
    }

    @Override
    protected boolean isWanted() {
        return promise == null || !site.followsJdk() || !promise.future().hasResult();
    }

    // Running

    @Override
    protected @Nullable Object run(boolean borrowedThread) throws Exception {
        ContextRunner runner = context.runner();
        Map<String, Object> mdc = context.mdc();
        ThreadContextSnapshot[] carried = context.carried();
        if (borrowedThread) {
            return runner.runOnBorrowedThread(mdc, carried, this);
        }
        StallSampler stalls = dispatcher().stalls();
        return stalls.wantsTask()
                ? stalls.measure(() -> runner.runOnWorker(mdc, carried, this))
                : runner.runOnWorker(mdc, carried, this);
    }

    @Override
    public @Nullable Object runIn(TaskScope scope) throws Exception {
        Decoration decoration = context.decoration();
        return decoration == null ? callBody(scope) : decoration.around(() -> callBody(scope));
    }

    private @Nullable Object callBody(TaskScope scope) throws Exception {
        Object returned = site.body().call(work, this);
        if (!site.flattens()) {
            return returned;
        }
        if (returned instanceof CompletionStage<?> stage && !PendingStage.isKnownToBeDone(stage)) {
            requireNonNull(awaited()).to(stage);
            return new PendingStage(stage, context, scope);
        }
        return PendingStage.valueOf((Future<?>) returned);
    }

    public W work() {
        return work;
    }

    TaskContext context() {
        return context;
    }

    Dispatcher dispatcher() {
        return site.dispatcher();
    }

    /** For a body that has interceptors around it. */
    public Attempt newAttempt() {
        Attempt made = new Attempt(this);
        attempt = made;
        return made;
    }

    /** Lets a worker that waits for this task find a part of it in the queue. */
    void waitsFor(PoolFuture<?> part) {
        if (promise != null) {
            new Link().to(part).from(promise.future());
        }
    }

    @Override
    protected void ran(long waitNanos, long runNanos) {
        site.timer().record(waitNanos, runNanos);
    }

    // Delivering the outcome

    @Override
    protected void deliver(Outcome outcome, @Nullable Object result) {
        Runnable leave = leaveTransaction;
        if (leave != null) {
            leave.run();
        }
        try {
            endAttempt(outcome);
            if (outcome != Outcome.SUCCEEDED && !reported) {
                reported = true;
                tally(outcome, (Throwable) result);
                if (result instanceof Throwable failure && kind() != Kind.STORED) {
                    report(outcome, failure);
                }
            }
        } catch (VirtualMachineError error) {
            reported = false;
            throw error;
        } finally {
            if (promise != null) {
                promise.settle(outcome, result);
            } else {
                site.body().ended(work, outcome, result);
            }
        }
    }

    private void tally(Outcome outcome, @Nullable Throwable failure) {
        if (kind() == Kind.STORED && !isCounted()) {
            if (isFailure(outcome)) {
                dispatcher().noteRetriedFailure(signature(), outcome, requireNonNull(failure));
            }
            return;
        }
        site.timer().ended(outcome);
        if (outcome != Outcome.CANCELLED && isCounted()) {
            dispatcher().recentFailures.add(signature(), outcome, failure, false);
        }
    }

    private void report(Outcome outcome, Throwable failure) {
        FailureReports reports = dispatcher().failures();
        boolean failed =
                switch (outcome) {
                    case FAILED, TIMED_OUT, EXPIRED -> true;
                    case REJECTED -> listener == Listener.NOBODY;
                    default -> false;
                };
        boolean mustBeSeen = failed || (outcome == Outcome.REJECTED && listener == Listener.FUTURE);
        if (promise != null && mustBeSeen && !promise.future().hasReader()) {
            promise.future().whenRead(reports.logUnlessRead(describe(false), failure, context.mdc()));
        }
        if (failed && promise == null) {
            reports.report(describe(false), failure, context.undecorated(), true);
        } else if (failed && hasFailureObservers()) {
            dispatcher().lateFutures().watch(this);
            reports.report(describe(false), failure, context.undecorated(), false);
        }
        if (outcome != Outcome.REJECTED) {
            site.body().giveUp(work);
        }
    }

    @Override
    protected void handedOff() {
        if (promise != null && outcome() != Outcome.SUCCEEDED) {
            dispatcher().lateFutures().watch(this);
        }
    }

    /** Completes the future, without waiting any longer for a callback thread or for the observers. */
    void settleLate() {
        Promise late = requireNonNull(promise);
        // The delivery would no longer see that these are there.
        if (late.future().hasReader()) {
            late.future().markRead();
        }
        Runnable release = engine().keepBusy();
        try {
            asFollowUp(() -> late.settleAheadOfStages(requireNonNull(outcome()), engine().resultOf(this)));
            // A delivery that has yet to begin will run the stages. One that has begun may be stuck in an observer.
            if (reported || outcome() == Outcome.CANCELLED) {
                dispatcher().runOnCallbackThread(() -> asFollowUp(this::settle));
            }
        } finally {
            release.run();
        }
    }

    private void settle() {
        if (promise != null) {
            promise.settle(requireNonNull(outcome()), engine().resultOf(this));
        }
    }
}
