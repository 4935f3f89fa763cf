package dev.pooled.runtime.durable.claim;

import dev.pooled.Outcome;
import dev.pooled.runtime.base.Texts;
import dev.pooled.runtime.durable.sql.ClaimTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jboss.logging.Logger;

/** Ends the claims of replicas that have stopped their heartbeats. It reads no task's data, so any replica can end any claim. */
record Takeovers(ClaimTable table, Map<String, DurableMethod> methods, Duration recoverAfter) {

    private static final Logger LOG = Logger.getLogger(Takeovers.class);

    /** Returns whether any task has become free. */
    boolean takeOverOrphans() {
        Map<String, List<String>> idsByMethod = new TreeMap<>();
        try {
            for (ClaimTable.Orphan orphan : table.findOrphans(recoverAfter)) {
                if (table.takeOver(orphan.row(), recoverAfter)) {
                    idsByMethod
                            .computeIfAbsent(orphan.method(), method -> new ArrayList<>())
                            .add(orphan.row().id());
                }
            }
        } finally {
            idsByMethod.forEach(this::report);
        }
        return !idsByMethod.isEmpty();
    }

    private void report(String id, List<String> tasks) {
        LOG.warn(Texts.forLog(
                "A replica that was running " + id + " is gone or out of reach, so an attempt has failed of "
                        + (tasks.size() == 1 ? "task " : tasks.size() + " tasks, such as ") + tasks.get(0)));
        DurableMethod method = methods.get(id);
        if (method != null) {
            RuntimeException failure = new IllegalStateException(ClaimTable.REPLICA_GONE);
            tasks.forEach(task ->
                    method.pool().outcomes().attemptFailed(method.settings().signature(), Outcome.FAILED, failure));
        }
    }
}
