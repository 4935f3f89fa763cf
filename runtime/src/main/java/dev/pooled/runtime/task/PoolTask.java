package dev.pooled.runtime.task;

import static java.util.Objects.requireNonNull;

import dev.pooled.Outcome;
import dev.pooled.TaskInfo;
import dev.pooled.TaskRejectedException;
import dev.pooled.runtime.context.ContextRunner;
import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.context.Transactions;
import dev.pooled.runtime.engine.CallersTransaction;
import dev.pooled.runtime.engine.Task;
import io.quarkus.arc.InjectableContext.ContextState;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.eclipse.microprofile.context.spi.ThreadContextSnapshot;
import org.jspecify.annotations.Nullable;

/** Work, the context to run it in, and where its result goes. One more field would add 8 bytes to every task. */
public class PoolTask<W> extends Task implements ContextRunner.Work {

    private final TaskSite<W> site;
    private final W work;
    private final @Nullable PoolFuture<?> future;
    private final Map<String, Object> mdc;
    private final ThreadContextSnapshot[] carried;

    private @Nullable ContextState scope;

    /** Set once the submitter has gone on, so that there is nobody to throw a refusal to. */
    private boolean detached;

    PoolTask(
            TaskSite<W> site,
            W work,
            @Nullable PoolFuture<?> future,
            Map<String, Object> mdc,
            ThreadContextSnapshot[] carried) {
        this.site = site;
        this.work = work;
        this.mdc = mdc;
        this.carried = carried;
        this.future = future;
        if (future != null) {
            future.standFor(this);
        }
    }

    /** Submits this task. A refusal fails its future. */
    public void submit() {
        site.dispatcher().admission.submit(this);
    }

    /** Submits this task. A refusal is thrown. */
    public void submitOrThrow() {
        submit();
        throwIfRefused();
    }

    /** Submits this task once the caller's transaction has committed, or at once if there is none. */
    public void submitAfterCommit() {
        switch (transactions().current()) {
            case NONE -> submit();
            case ROLLBACK_ONLY -> cancel(false);
            case ACTIVE -> {
                if (site.dispatcher().admission.hold(this)) {
                    detached = true;
                    transactions().whenEnded(committed -> {
                        if (committed) {
                            submit();
                        } else {
                            cancel(false);
                        }
                    });
                }
            }
        }
        throwIfRefused();
    }

    private void throwIfRefused() {
        if (!detached && outcome() == Outcome.REJECTED) {
            if (future != null) {
                future.markRead();
            }
            throw (TaskRejectedException) requireNonNull(result());
        }
    }

    @Nullable
    ContextState scope() {
        return scope;
    }

    boolean cancel(boolean interrupt) {
        return site.dispatcher().engine.cancel(this, interrupt);
    }

    @Override
    public Kind kind() {
        return site.kind();
    }

    @Override
    protected TaskInfo describe(boolean started) {
        Body<W> body = site.body();
        return new TaskInfo(site.dispatcher().engine.pool(), body.name(work), body.arguments(work), started);
    }

    @Override
    protected CallersTransaction callersTransaction() {
        // Any other caller might wait for the result before it ends its transaction.
        return kind() == Kind.VOID && !detached ? transactions().current() : CallersTransaction.NONE;
    }

    @Override
    protected void afterCallersTransaction(Runnable resubmit) {
        detached = true;
        Thread caller = Thread.currentThread();
        transactions().whenEnded(committed -> {
            if (Thread.currentThread().equals(caller)) {
                resubmit.run();
            } else {
                // Such as the thread that times transactions out, which must not be kept busy with a task.
                site.dispatcher().engine.handOff(resubmit);
            }
        });
    }

    @Override
    protected boolean hasCallbacks() {
        return future != null && future.getNumberOfDependents() > 0;
    }

    private Transactions transactions() {
        return site.dispatcher().contexts().transactions();
    }

    @Override
    protected @Nullable Object run(boolean borrowedThread) throws Exception {
        ContextRunner runner = site.dispatcher().contexts().runner();
        if (borrowedThread) {
            return runner.runOnBorrowedThread(mdc, carried, this);
        }
        StallSampler stalls = site.dispatcher().stalls;
        return stalls.wantsTask()
                ? stalls.measure(() -> runner.runOnWorker(mdc, carried, this))
                : runner.runOnWorker(mdc, carried, this);
    }

    @Override
    public @Nullable Object runIn(ContextState scope) throws Exception {
        this.scope = scope;
        return callBody(scope);
    }

    @Nullable
    Object callBody(ContextState scope) throws Exception {
        Object returned = site.body().call(work);
        if (!site.flattens()) {
            return returned;
        }
        return returned instanceof CompletionStage<?> stage && !PendingStage.isKnownToBeDone(stage)
                ? new PendingStage(stage, context(), scope)
                : PendingStage.valueOf((Future<?>) returned);
    }

    private TaskContext context() {
        return new TaskContext(site.dispatcher().contexts().runner(), mdc, carried);
    }

    @Override
    protected void ran(long waitNanos, long runNanos) {
        site.timer().record(waitNanos, runNanos);
    }

    @Override
    protected void settle(Outcome outcome, @Nullable Object result) {
        try {
            if (outcome != Outcome.SUCCEEDED && result instanceof Throwable failure) {
                report(outcome, failure);
            }
        } finally {
            publish();
        }
    }

    private void report(Outcome outcome, Throwable failure) {
        FailureReports failures = site.dispatcher().failures;
        boolean failed =
                switch (outcome) {
                    case FAILED, TIMED_OUT, EXPIRED -> true;
                    case REJECTED -> detached;
                    default -> false;
                };
        if (future != null && (failed || outcome == Outcome.REJECTED)) {
            failures.logUnlessRead(future, describe(false).toString(), failure);
        }
        if (failed) {
            failures.report(describe(false), failure, context(), future == null ? null : this::publish);
        }
        if (outcome != Outcome.REJECTED) {
            site.body().giveUp(work);
        }
    }

    /** Completes the future from the outcome. Any thread may do so, any number of times. */
    void publish() {
        if (future != null) {
            future.settle(requireNonNull(outcome()), result());
        }
    }
}
