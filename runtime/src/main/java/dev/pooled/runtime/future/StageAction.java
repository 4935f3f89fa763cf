package dev.pooled.runtime.future;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The running of one stage's action outside a task. While it waits for a future, so does the stage. */
final class StageAction {

    private static final ThreadLocal<@Nullable StageAction> INNERMOST = new ThreadLocal<>();

    /** Leads from the stage to what its action is waiting for, or has returned. */
    final Link awaited = new Link();

    private final FuturePool pool;
    private final Object action;
    private final Attachment attachment;
    private @Nullable StageAction outer;

    // These come in either order. The stage is an heir of what the action has returned.
    private volatile @Nullable PoolFuture<?> stage;
    private volatile @Nullable ReadableFuture<?> returned;

    /** What to run when the failure that the action has thrown is read. */
    private volatile @Nullable Runnable onRead;

    StageAction(FuturePool pool, Object action, Attachment attachment) {
        this.pool = pool;
        this.action = action;
        this.attachment = attachment;
    }

    /** The actions on the current thread's stack. */
    static List<StageAction> current() {
        List<StageAction> actions = new ArrayList<>();
        for (StageAction action = INNERMOST.get(); action != null; action = action.outer) {
            actions.add(action);
        }
        return actions;
    }

    /** Gives this action its stage, and returns that. */
    <U> PoolFuture<U> completing(PoolFuture<U> stage) {
        if (!stage.hasResult()) {
            awaited.from(stage);
        }
        this.stage = stage;
        passFailureOn();
        return stage;
    }

    private void passFailureOn() {
        ReadableFuture<?> from = returned;
        PoolFuture<?> to = stage;
        if (from != null && to != null) {
            from.passFailureTo(to);
        }
        Runnable forget = onRead;
        if (forget != null && to != null) {
            to.whenRead(forget);
        }
    }

    <U> U run(Supplier<? extends U> code) {
        outer = INNERMOST.get();
        INNERMOST.set(this);
        try {
            return attachment.get(code);
        } catch (Throwable failure) {
            onRead = pool.logUnlessRead(action, failure, attachment.context());
            passFailureOn();
            throw failure;
        } finally {
            INNERMOST.set(outer);
        }
    }

    /** Runs code that returns another stage, which this one then waits for. */
    <U> CompletionStage<U> runComposing(Supplier<? extends CompletionStage<U>> code) {
        CompletionStage<U> next = LinkedFuture.stageSourceOf(run(code));
        awaited.to(next);
        if (next instanceof ReadableFuture<?> own) {
            returned = own;
            passFailureOn();
        }
        return next;
    }
}
