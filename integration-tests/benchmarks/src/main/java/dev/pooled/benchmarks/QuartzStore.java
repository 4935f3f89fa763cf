package dev.pooled.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import javax.sql.DataSource;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobDetail;
import org.quartz.JobExecutionContext;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.TriggerBuilder;
import org.quartz.impl.StdSchedulerFactory;
import org.quartz.impl.jdbcjobstore.JobStoreTX;
import org.quartz.impl.jdbcjobstore.PostgreSQLDelegate;
import org.quartz.utils.ConnectionProvider;
import org.quartz.utils.DBConnectionManager;

/** Clustered Quartz, with one job and a trigger for each task. It acquires as many triggers at once as it has threads. */
public final class QuartzStore implements JobStore {

    /** Quartz makes one for each task. */
    public static final class Work implements Job {
        @Override
        public void execute(JobExecutionContext context) {
            DurableWork.run();
        }
    }

    private record Connections(DataSource source) implements ConnectionProvider {
        @Override
        public Connection getConnection() throws SQLException {
            return source.getConnection();
        }

        @Override
        public void initialize() {}

        @Override
        public void shutdown() {}
    }

    private final JobDetail job =
            JobBuilder.newJob(Work.class).storeDurably().requestRecovery().build();
    private final Scheduler scheduler;

    QuartzStore() throws IOException, SQLException, SchedulerException {
        String tables = Resources.toString(JobStoreTX.class.getResource("tables_postgres.sql"), UTF_8);
        DBConnectionManager.getInstance().addConnectionProvider("peer", new Connections(Postgres.emptySchema(tables)));
        Properties settings = new Properties();
        Map.<String, Object>of(
                        "threadPool.threadCount",
                        DurableWork.THREADS,
                        "scheduler.batchTriggerAcquisitionMaxCount",
                        DurableWork.THREADS,
                        "scheduler.batchTriggerAcquisitionFireAheadTimeWindow",
                        1_000,
                        "jobStore.class",
                        JobStoreTX.class.getName(),
                        "jobStore.driverDelegateClass",
                        PostgreSQLDelegate.class.getName(),
                        "jobStore.dataSource",
                        "peer",
                        "jobStore.isClustered",
                        true,
                        "jobStore.acquireTriggersWithinLock",
                        true,
                        "jobStore.misfireThreshold",
                        600_000)
                .forEach((key, value) -> settings.setProperty("org.quartz." + key, value.toString()));
        scheduler = new StdSchedulerFactory(settings).getScheduler();
        scheduler.addJob(job, false);
        scheduler.start();
    }

    @Override
    public void add() throws SchedulerException {
        scheduler.scheduleJob(TriggerBuilder.newTrigger().forJob(job).startNow().build());
    }
}
