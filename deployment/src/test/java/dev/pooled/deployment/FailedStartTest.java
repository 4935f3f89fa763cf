package dev.pooled.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.PoolDraining;
import dev.pooled.Pooled;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FailedStartTest {

    private static final String FINISHED = "dev.pooled.test.finished";

    @RegisterExtension
    static final QuarkusUnitTest APP = Applications.with("quarkus.pooled.common.prestart=true")
            .assertException(failure -> {
                assertThat(failure).hasStackTraceContaining("halfway");
                assertThat(System.clearProperty(FINISHED)).isEqualTo("yes");
                Applications.eventually(
                        () -> assertThat(Thread.getAllStackTraces().keySet())
                                .extracting(Thread::getName)
                                .noneMatch(name -> name.contains("-task-worker-") || name.startsWith("pooled-")));
            });

    @Test
    void acceptedWorkIsFinishedAndNoThreadIsLeft() {
        throw new AssertionError("The application should not have started");
    }

    @Singleton
    static class Starter {

        final CompletableFuture<Void> draining = new CompletableFuture<>();

        void start(@Observes StartupEvent event) {
            work();
            throw new IllegalStateException("halfway");
        }

        void onDraining(@Observes PoolDraining event) {
            draining.complete(null);
        }

        @Pooled
        void work() {
            draining.join();
            System.setProperty(FINISHED, "yes");
        }
    }
}
