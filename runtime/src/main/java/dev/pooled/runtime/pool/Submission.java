package dev.pooled.runtime.pool;

import static java.util.Objects.requireNonNull;

import dev.pooled.Outcome;
import dev.pooled.TaskInfo;
import dev.pooled.TaskRejectedException;
import dev.pooled.runtime.context.ContextRunner;
import dev.pooled.runtime.context.Decoration;
import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.context.Transactions;
import dev.pooled.runtime.engine.CallersTransaction;
import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.engine.Task;
import dev.pooled.runtime.future.Link;
import dev.pooled.runtime.future.PoolFuture;
import dev.pooled.runtime.future.Producer;
import dev.pooled.runtime.future.Promise;
import dev.pooled.runtime.monitor.StallSampler;
import dev.pooled.runtime.report.FailureReports;
import dev.pooled.runtime.threads.CallbackThreads;
import io.quarkus.arc.InjectableContext.ContextState;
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
    private final Map<String, Object> mdc;
    private final ThreadContextSnapshot[] carried;
    private final @Nullable Decoration decoration;

    private Listener listener = Listener.FUTURE;

    /** Removes this task's callback from the caller's transaction, which may outlast any number of tasks. */
    private volatile @Nullable Runnable leaveTransaction;

    /** Leads from the future to the stage that the body is waiting for or has returned. */
    private @Nullable Link awaited;

    /** Null unless the method has other interceptors. */
    private volatile @Nullable Attempt attempt;

    /** Whether a delivery has reached the observers. */
    private volatile boolean reported;

    Submission(
            TaskSite<W> site,
            W work,
            @Nullable Promise promise,
            Map<String, Object> mdc,
            ThreadContextSnapshot[] carried,
            @Nullable Decoration decoration) {
        this.site = site;
        this.work = requireNonNull(work);
        this.promise = promise;
        this.mdc = mdc;
        this.carried = carried;
        this.decoration = decoration;
        if (promise != null) {
            promise.producedBy(this);
        }
    }

    // Submitting

    /** Submits this task. Returns false if that ended it, which its future tells of. */
    public boolean submit() {
        return engine().submit(this);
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
        if (!engine().hold(this)) {
            throwUnlessDiscarded();
            return;
        }
        whenTransactionEnds(committed -> {
            if (committed) {
                submit();
            } else {
                cancel(false);
            }
        });
    }

    private void throwUnlessDiscarded() {
        if (outcome() == Outcome.REJECTED) {
            throw (TaskRejectedException) requireNonNull(engine().resultOf(this));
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
    public Kind kind() {
        return site.kind();
    }

    @Override
    protected TaskInfo describe(boolean started) {
        Body<W> body = site.body();
        return new TaskInfo(engine().pool(), body.name(work), body.arguments(work), started);
    }

    @Override
    protected boolean hasCallbacks() {
        return promise != null && promise.future().hasDependents();
    }

    @Override
    protected boolean isCounted() {
        return kind() != Kind.PART || promise == null;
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
        ContextRunner runner = dispatcher().contexts().runner();
        if (borrowedThread) {
            return runner.runOnBorrowedThread(mdc, carried, this);
        }
        StallSampler stalls = dispatcher().stalls();
        return stalls.wantsTask()
                ? stalls.measure(() -> runner.runOnWorker(mdc, carried, this))
                : runner.runOnWorker(mdc, carried, this);
    }

    @Override
    public @Nullable Object runIn(ContextState scope) throws Exception {
        return decoration == null ? callBody(scope) : decoration.around(() -> callBody(scope));
    }

    private @Nullable Object callBody(ContextState scope) throws Exception {
        Object returned = site.body().call(work, this);
        if (!site.flattens()) {
            return returned;
        }
        if (returned instanceof CompletionStage<?> stage && !PendingStage.isKnownToBeDone(stage)) {
            requireNonNull(awaited()).to(stage);
            return new PendingStage(stage, context(), scope);
        }
        return PendingStage.valueOf((Future<?>) returned);
    }

    TaskContext context() {
        return new TaskContext(dispatcher().contexts().runner(), mdc, carried, decoration);
    }

    /** Decorators are for work, and may count or time it. */
    private TaskContext undecoratedContext() {
        return new TaskContext(dispatcher().contexts().runner(), mdc, carried, null);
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
            Attempt current = attempt;
            if (current != null) {
                current.taskEnded(outcome);
            }
            if (outcome != Outcome.SUCCEEDED && result instanceof Throwable failure && !reported && isCounted()) {
                reported = true;
                report(outcome, failure);
            }
        } catch (VirtualMachineError error) {
            reported = false;
            throw error;
        } finally {
            if (promise != null) {
                promise.settle(outcome, result);
            }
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
            promise.future().whenRead(reports.logUnlessRead(describe(false), failure, mdc));
        }
        if (failed && promise == null) {
            reports.report(describe(false), failure, undecoratedContext(), true);
        } else if (failed && reports.areObserved()) {
            dispatcher().lateFutures().watch(this);
            reports.report(describe(false), failure, undecoratedContext(), false);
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
    void settleLate(CallbackThreads callbackThreads) {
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
                runStagesOn(callbackThreads);
            }
        } finally {
            release.run();
        }
    }

    private void runStagesOn(CallbackThreads callbackThreads) {
        Runnable release = engine().keepBusy();
        Runnable stages = () -> {
            try {
                asFollowUp(this::settle);
            } finally {
                release.run();
            }
        };
        if (!callbackThreads.offer(stages)) {
            stages.run();
        }
    }

    private void settle() {
        if (promise != null) {
            promise.settle(requireNonNull(outcome()), engine().resultOf(this));
        }
    }
}
