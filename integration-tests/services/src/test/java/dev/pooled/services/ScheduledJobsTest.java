package dev.pooled.services;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Pooled;
import dev.pooled.TaskContextCarrier;
import io.quarkus.arc.Arc;
import io.quarkus.logging.Log;
import io.quarkus.scheduler.Scheduled;
import io.quarkus.test.QuarkusProdModeTest;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.context.RequestScoped;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The scheduler ends a job's request scope from the pool's thread, while its own thread may still be attaching stages. */
class ScheduledJobsTest {

    @RegisterExtension
    static final QuarkusProdModeTest APP =
            Service.of("", ScheduledJobsTest.class, Job.class, Visit.class, LateCarrier.class);

    @Singleton
    public static class Job {
        final Semaphore mayEnd = new Semaphore(0);
        private final AtomicInteger runs = new AtomicInteger();

        @Scheduled(every = "1s", concurrentExecution = Scheduled.ConcurrentExecution.SKIP)
        @Pooled
        CompletionStage<Void> run() throws InterruptedException {
            mayEnd.acquire();
            Log.infof("Run %d", runs.incrementAndGet());
            return CompletableFuture.completedFuture(null);
        }
    }

    @RequestScoped
    public static class Visit {
        private final AtomicInteger captures = new AtomicInteger();
        private final CompletableFuture<Void> ended = new CompletableFuture<>();

        int countCapture() {
            return captures.incrementAndGet();
        }

        CompletableFuture<Void> ended() {
            return ended;
        }

        @PreDestroy
        void end() {
            ended.complete(null);
        }
    }

    /** The first capture is the call's, and the second that of the stage which ends the scope. It lets the third come too late. */
    @Singleton
    public static class LateCarrier implements TaskContextCarrier {
        @Inject
        Visit visit;

        @Inject
        Job job;

        @Override
        public Map<String, String> capture() {
            if (visit.countCapture() == 3) {
                CompletableFuture<Void> ended = visit.ended();
                job.mayEnd.release();
                ended.join();
                Shutdown.until(() -> !Arc.container().requestContext().isActive());
                visit.countCapture();
            }
            return Map.of();
        }

        @Override
        public void restore(Map<String, String> captured) {}
    }

    @Test
    void aJobGoesOnAlthoughItsRequestEndsDuringACapture(@TempDir Path folder) {
        Path log = folder.resolve("service.log");
        Service.start(APP, log, Map.of());

        Service.eventually(() -> assertThat(Service.read(log)).contains("Run 3"));
        assertThat(Service.read(log)).doesNotContain("ERROR");
    }
}
