package dev.pooled.recipes;

import dev.pooled.DurableTasks;
import dev.pooled.Pooled;
import dev.pooled.StoredTask;
import dev.pooled.TaskFailed;
import dev.pooled.TaskPriority;
import dev.pooled.TaskQuery;
import io.quarkus.logging.Log;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;

/** The manual's short examples of priorities and failures. */
@ApplicationScoped
public class Postmaster {

    private final DurableTasks tasks;

    Postmaster(DurableTasks tasks) {
        this.tasks = tasks;
    }

    @Pooled(value = "email", priority = TaskPriority.HIGH)
    public void sendCode(String address) {
        Log.infof("Sent %s a code", address);
    }

    void onFailure(@Observes TaskFailed failed) {
        Log.errorf(failed.failure(), "%s gave up on %s", failed.task(), failed.arguments());
    }

    public long retryFailedMail() {
        TaskQuery failed = tasks.query().pool("email").state(StoredTask.State.FAILED);
        for (StoredTask task : failed.list(20)) {
            Log.warnf("%s with %s: %s", task.method(), task.arguments(), task.lastError());
        }
        return failed.retry();
    }
}
