package dev.pooled.shop;

import dev.pooled.PoolName;
import dev.pooled.PoolStats;
import dev.pooled.RejectionHandler;
import dev.pooled.RejectionPolicy;
import dev.pooled.TaskInfo;
import io.quarkus.logging.Log;
import jakarta.enterprise.context.ApplicationScoped;

/** Analytics may be dropped under load, but not silently. */
@ApplicationScoped
@PoolName("analytics")
public class DropAnalytics implements RejectionHandler {

    @Override
    public RejectionPolicy onRejection(TaskInfo task, PoolStats stats) {
        Log.warnf("Dropped %s%s, with %d tasks waiting", task.name(), task.arguments(), stats.queued());
        return RejectionPolicy.DISCARD;
    }
}
