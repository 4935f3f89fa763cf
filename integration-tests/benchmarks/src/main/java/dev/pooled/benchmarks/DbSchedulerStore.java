package dev.pooled.benchmarks;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.task.TaskInstance;
import com.github.kagkarlsson.scheduler.task.helper.OneTimeTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import java.util.stream.Stream;
import javax.sql.DataSource;

/** db-scheduler with no bridge. */
final class DbSchedulerStore implements JobStore {

    static final String TABLE = """
            create table scheduled_tasks (
                task_name text, task_instance text, task_data bytea, execution_time timestamptz, picked boolean, picked_by text,
                last_success timestamptz, last_failure timestamptz, consecutive_failures int, last_heartbeat timestamptz,
                version bigint, primary key (task_name, task_instance));
            alter table scheduled_tasks alter column task_data set storage external;
            create index on scheduled_tasks (execution_time);
            create index on scheduled_tasks (last_heartbeat)""";

    private final OneTimeTask<Void> task = Tasks.oneTime("work").execute((instance, context) -> DurableWork.run());
    private final OneTimeTask<Void> writer;
    private final Scheduler scheduler;

    /** It claims more when it holds fewer than the lower number of tasks for each thread, up to the upper one. */
    DbSchedulerStore(double lower, double upper) throws SQLException {
        DataSource source = Postgres.emptySchema(TABLE);
        writer = Tasks.oneTime("write").execute((instance, context) -> {
            DurableWork.run();
            Postgres.writeRow(source);
        });
        scheduler = Scheduler.create(source, task, writer)
                .threads(DurableWork.THREADS)
                .pollUsingLockAndFetch(lower, upper)
                .pollingInterval(Duration.ofSeconds(1))
                .enableImmediateExecution()
                .build();
        scheduler.start();
    }

    @Override
    public void add() {
        scheduler.schedule(task.instance(UUID.randomUUID().toString()), Instant.now());
    }

    @Override
    public void addMany(int count) {
        addAll(task, count);
    }

    @Override
    public void addWriters(int count) {
        addAll(writer, count);
    }

    private void addAll(OneTimeTask<Void> kind, int count) {
        scheduler.scheduleBatch(
                Stream.<TaskInstance<?>>generate(
                                () -> kind.instance(UUID.randomUUID().toString()))
                        .limit(count)
                        .toList(),
                Instant.now());
        scheduler.triggerCheckForDueExecutions();
    }
}
