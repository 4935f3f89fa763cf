package dev.pooled.deployment.spring;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Pool;
import dev.pooled.PoolLimits;
import dev.pooled.PoolName;
import dev.pooled.deployment.Applications;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.scheduling.annotation.Async;

class SpringAsyncTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Applications.with("""
                    spring.task.execution.pool.max-size=4
                    spring.task.execution.thread-name-prefix=task-
                    quarkus.pooled.email.max-size=2
                    quarkus.pooled.bulk-mail.max-size=2
                    quarkus.pooled.reportExecutor.max-size=2
                    quarkus.pooled.report.max-size=2
                    """)
            .assertLogRecords(records -> assertThat(Applications.messages(records))
                    .anySatisfy(line -> assertThat(line.lines().skip(1))
                            .containsExactly(
                                    "  - Service#byReference calls Service#email",
                                    "  - Service#direct calls Service#unnamed"))
                    .anyMatch(
                            line -> line.startsWith("@Async on NoBean#work has no effect unless its class is a bean")));

    @Inject
    Service service;

    @Inject
    Whole whole;

    @PoolName("common")
    Pool common;

    @Test
    void executorNamesFindTheirPools() {
        assertThat(service.unnamed(1L).join()).startsWith("task-");
        assertThat(service.email().join()).startsWith("email-");
        assertThat(service.suffixed().join()).startsWith("expensive-");
        assertThat(service.camelCase().join()).startsWith("bulk-mail-");
        assertThat(service.exact().join()).startsWith("reportExecutor-");
        assertThat(whole.covered().join()).startsWith("io-");
        assertThat(common.limits()).isEqualTo(new PoolLimits(4, 4, 60));
    }

    static CompletableFuture<String> thread() {
        return completedFuture(Thread.currentThread().getName());
    }

    @ApplicationScoped
    static class Service {

        @Inject
        Service self;

        @Async
        public CompletableFuture<String> unnamed(long argument) {
            return thread();
        }

        @Async("emailExecutor")
        public CompletableFuture<String> email() {
            return thread();
        }

        @Async("expensiveTaskExecutor")
        public CompletableFuture<String> suffixed() {
            return thread();
        }

        @Async("bulkMailExecutor")
        public CompletableFuture<String> camelCase() {
            return thread();
        }

        @Async("reportExecutor")
        public CompletableFuture<String> exact() {
            return thread();
        }

        void direct() {
            unnamed(System.nanoTime());
        }

        Runnable byReference() {
            return this::email;
        }

        void throughProxy() {
            self.exact();
        }
    }

    @Singleton
    @Async("io")
    static class Whole {
        public CompletableFuture<String> covered() {
            return thread();
        }
    }

    static class NoBean {
        @Async
        public void work() {}
    }
}
