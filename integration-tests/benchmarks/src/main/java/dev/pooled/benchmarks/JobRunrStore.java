package dev.pooled.benchmarks;

import java.sql.SQLException;
import org.jobrunr.configuration.JobRunr;
import org.jobrunr.scheduling.JobScheduler;
import org.jobrunr.server.BackgroundJobServerConfiguration;
import org.jobrunr.storage.sql.postgres.PostgresStorageProvider;

/** JobRunr's free edition, with the shortest poll interval that it allows. */
final class JobRunrStore implements JobStore {

    static final int POLL_SECONDS = 5;

    private final JobScheduler scheduler;

    JobRunrStore() throws SQLException {
        scheduler = JobRunr.configure()
                .useStorageProvider(new PostgresStorageProvider(Postgres.emptySchema("")))
                .useBackgroundJobServer(BackgroundJobServerConfiguration.usingStandardBackgroundJobServerConfiguration()
                        .andWorkerCount(DurableWork.THREADS)
                        .andPollIntervalInSeconds(POLL_SECONDS))
                .initialize()
                .getJobScheduler();
    }

    @Override
    public void add() {
        scheduler.enqueue(() -> DurableWork.run());
    }
}
