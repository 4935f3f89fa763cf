package dev.pooled.runtime.task;

import static java.util.Objects.requireNonNull;

import dev.pooled.Outcome;
import dev.pooled.TaskInfo;
import dev.pooled.TaskRejectedException;
import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.context.Transactions;
import dev.pooled.runtime.engine.CallersTransaction;
import dev.pooled.runtime.engine.Task;
import io.quarkus.arc.InjectableContext.ContextState;
import org.jspecify.annotations.Nullable;

/** A body, the context to run it in, and where its result goes. */
public final class PoolTask extends Task implements TaskContext.Work {

    private final TaskSite site;
    private final Body body;
    private final TaskContext context;
    private final @Nullable Decoration decoration;
    private final @Nullable PoolFuture<?> future;

    private @Nullable ContextState scope;

    /** Set once the submitter has gone on, so that there is nobody to throw a refusal to. */
    private boolean detached;

    public PoolTask(
            TaskSite site,
            Body body,
            TaskContext context,
            @Nullable Decoration decoration,
            @Nullable PoolFuture<?> future) {
        this.site = site;
        this.body = body;
        this.context = context;
        this.decoration = decoration;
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
        String name = site.name() == null ? body.name() : site.name();
        return new TaskInfo(site.dispatcher().engine.pool(), name, body.arguments(), started);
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
        if (borrowedThread) {
            return context.runOnBorrowedThread(this);
        }
        StallSampler stalls = site.dispatcher().stalls;
        return stalls.wantsTask() ? stalls.measure(() -> context.runOnWorker(this)) : context.runOnWorker(this);
    }

    @Override
    public @Nullable Object runIn(ContextState scope) throws Exception {
        this.scope = scope;
        return decoration == null ? callBody(scope) : decoration.around(() -> callBody(scope));
    }

    private @Nullable Object callBody(ContextState scope) throws Exception {
        Object returned = body.call();
        return site.flattens() ? PendingStage.resultOf(returned, context, scope) : returned;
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
            failures.report(describe(false), failure, context, future == null ? null : this::publish);
        }
        if (outcome != Outcome.REJECTED) {
            body.giveUp();
        }
    }

    /** Completes the future from the outcome. Any thread may do so, any number of times. */
    void publish() {
        if (future != null) {
            future.settle(requireNonNull(outcome()), result());
        }
    }
}
