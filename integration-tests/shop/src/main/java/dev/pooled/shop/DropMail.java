package dev.pooled.shop;

import dev.pooled.PoolName;
import dev.pooled.PoolStats;
import dev.pooled.RejectionHandler;
import dev.pooled.RejectionPolicy;
import dev.pooled.TaskInfo;
import io.quarkus.logging.Log;
import jakarta.enterprise.context.ApplicationScoped;

/** A late confirmation is not worth slowing orders down for. */
@ApplicationScoped
@PoolName("email")
public class DropMail implements RejectionHandler {

    @Override
    public RejectionPolicy onRejection(TaskInfo task, PoolStats stats) {
        Log.warnf("Dropped %s%s, with %d mails waiting", task.name(), task.arguments(), stats.queued());
        return RejectionPolicy.DISCARD;
    }
}
