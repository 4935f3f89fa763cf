package dev.pooled.runtime.report;

import dev.pooled.TaskFailed;
import dev.pooled.TaskInfo;
import dev.pooled.runtime.context.Contexts;
import dev.pooled.runtime.context.TaskContext;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jboss.logging.Logger;

/** Makes sure that no failure is silent: fires {@link TaskFailed}, and logs what nobody else will see. */
public final class FailureReports {

    private static final Logger LOG = Logger.getLogger(FailureReports.class);

    private final Events events;
    private final Contexts contexts;
    private final UnreadFailures unread;
    private final boolean observed;

    public FailureReports(Events events, Contexts contexts, UnreadFailures unread) {
        this.events = events;
        this.contexts = contexts;
        this.unread = unread;
        this.observed = events.isObserved(TaskFailed.class);
    }

    /** Whether the application has an observer of {@link TaskFailed}. */
    public boolean areObserved() {
        return observed;
    }

    /** Reports in the task's context, so that the log line has its MDC and the observers its identity. */
    public void report(TaskInfo task, Throwable failure, TaskContext context, boolean log) {
        AtomicBoolean begun = new AtomicBoolean();
        Runnable report = () -> {
            begun.set(true);
            if (log) {
                LOG.errorf(failure, "%s failed", task);
            }
            events.fire(new TaskFailed(task.pool(), task.name(), task.arguments(), failure));
        };
        try {
            context.run(report);
        } catch (Throwable contextFailure) {
            // A context that cannot be restored may be what made the task fail, and that must still be reported.
            if (!begun.get()) {
                contexts.blank().run(report);
            } else if (contextFailure instanceof Error error) {
                throw error;
            }
        }
    }

    /** Logs a failure later, unless the returned action is run before then. */
    public Runnable logUnlessRead(TaskInfo task, Throwable failure, Map<String, Object> mdc) {
        return unread.add(task.toString(), failure, mdc);
    }
}
