package dev.pooled.runtime.durable;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.pooled.Outcome;
import dev.pooled.TaskInfo;
import dev.pooled.runtime.context.Contexts;
import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.pool.Submission;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** One attempt at a stored task, from its claim until its end has been written. */
final class ClaimedTask {

    private static final Logger LOG = Logger.getLogger(ClaimedTask.class);

    final Claim claim;
    final DurableMethod method;

    /** Why the row cannot be run at all, if so. */
    private final @Nullable Throwable unreadable;

    private final List<@Nullable Object> arguments;
    private final TaskContext context;
    private final Consumer<ClaimedTask> whenOver;
    private final Submission<ClaimedTask> task;

    // Written under this object's monitor, and not again once the attempt is over.
    private volatile @Nullable Outcome outcome;
    private volatile @Nullable Throwable failure;

    @GuardedBy("this")
    private boolean inBody;

    @GuardedBy("this")
    private boolean began;

    /** The consumer is told when the attempt has an outcome and its body has returned, so that attempts cannot overlap. */
    ClaimedTask(Claim claim, DurableMethod method, Consumer<ClaimedTask> whenOver) {
        this.claim = claim;
        this.method = method;
        this.whenOver = whenOver;
        Contexts contexts = method.dispatcher().contexts();
        List<@Nullable Object> values = List.of();
        TaskContext loaded = contexts.blank();
        Throwable problem = null;
        try {
            CallFormat.Content content = method.format.read(claim.data());
            values = content.arguments();
            loaded = contexts.load(content.context());
        } catch (IOException | RuntimeException | LinkageError e) {
            problem = new IllegalStateException(
                    "The stored call " + claim.id() + " no longer fits " + method.id()
                            + ". Retry it when every replica has parameters that fit it, or delete it.",
                    e);
        }
        this.arguments = values;
        this.context = loaded;
        this.unreadable = problem;
        this.task = method.newTask(this, loaded);
    }

    void start() {
        if (unreadable == null) {
            task.submit();
        } else {
            ended(Outcome.FAILED, unreadable);
        }
    }

    /** Gives the task up, unless it has started. */
    void withdraw() {
        task.engine().withdraw(task);
    }

    void interrupt() {
        task.cancel(true);
    }

    @Nullable
    Object run(Callable<@Nullable Object> body) throws Exception {
        synchronized (this) {
            if (outcome != null) {
                return null;
            }
            inBody = true;
            began = true;
        }
        try {
            return body.call();
        } finally {
            leaveBody();
        }
    }

    /** Also called for a body that has outlasted its pool, and is waited for no longer. */
    synchronized void leaveBody() {
        if (inBody && outcome != null) {
            whenOver.accept(this);
        }
        inBody = false;
    }

    synchronized void ended(Outcome how, @Nullable Throwable cause) {
        if (outcome != null) {
            return;
        }
        failure = how == Outcome.FAILED || how == Outcome.TIMED_OUT ? cause : null;
        outcome = how;
        if (how == Outcome.ABANDONED && began) {
            LOG.infof("Task %s of %s was interrupted by the shutdown, and will run again", claim.id(), method.id());
        }
        if (!inBody) {
            whenOver.accept(this);
        }
    }

    List<@Nullable Object> arguments() {
        return arguments;
    }

    boolean succeeded() {
        return outcome == Outcome.SUCCEEDED;
    }

    /** Null unless the attempt counts as a failed one. */
    @Nullable
    Throwable failure() {
        return failure;
    }

    boolean deservesRetry(Throwable cause) {
        return unreadable == null && method.hasAttemptAfter(claim) && method.isRetriable(cause);
    }

    /** Logs the last failure, and fires {@code TaskFailed}. */
    void report(Throwable cause) {
        TaskInfo info = new TaskInfo(method.entry.pool(), method.name(this), arguments, true);
        method.dispatcher().reportLater(info, cause, context);
    }
}
