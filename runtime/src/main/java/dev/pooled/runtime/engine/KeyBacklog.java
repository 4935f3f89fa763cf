package dev.pooled.runtime.engine;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How many tasks of one key are waiting. The key is the application's, and belongs in no log and no meter. */
public record KeyBacklog(@Nullable Object key, int waiting) {

    static List<KeyBacklog> listAll(Scheduler scheduler) {
        List<KeyBacklog> backlogs = new ArrayList<>();
        for (Lane lane : scheduler.tasks.backlog.lanes.all()) {
            Task head = lane.head();
            if (lane.limited && head != null && !head.kind().isSubtask()) {
                backlogs.add(new KeyBacklog(
                        requireNonNull(head.options().key()).value(),
                        lane.continuing.size() + lane.queued.size() + lane.waitingForRoom.size()));
            }
        }
        return backlogs;
    }
}
