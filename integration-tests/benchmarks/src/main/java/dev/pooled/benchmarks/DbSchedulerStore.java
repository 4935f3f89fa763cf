package dev.pooled.benchmarks;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.task.helper.OneTimeTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import javax.sql.DataSource;

/** db-scheduler with no bridge. Like the extension, it claims at most as many tasks at once as it has threads. */
final class DbSchedulerStore implements JobStore {

    private final OneTimeTask<Void> task = Tasks.oneTime("work").execute((instance, context) -> DurableWork.run());
    private final Scheduler scheduler;

    DbSchedulerStore() throws SQLException {
        DataSource source = JobStore.emptySchema("""
    create table scheduled_tasks (
        task_name text, task_instance text, task_data bytea, execution_time timestamptz, picked boolean,
        picked_by text, last_success timestamptz, last_failure timestamptz, consecutive_failures int,
        last_heartbeat timestamptz, version bigint, primary key (task_name, task_instance));
    create index on scheduled_tasks (execution_time);
    create index on scheduled_tasks (last_heartbeat)""");
        scheduler = Scheduler.create(source, task)
                .threads(DurableWork.THREADS)
                .pollUsingLockAndFetch(0.5, 1.0)
                .pollingInterval(Duration.ofSeconds(1))
                .enableImmediateExecution()
                .build();
        scheduler.start();
    }

    @Override
    public void add() {
        scheduler.schedule(task.instance(UUID.randomUUID().toString()), Instant.now());
    }
}
