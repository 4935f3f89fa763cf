package dev.pooled.benchmarks;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.pooled.PoolLimits;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.jvm.ExecutorServiceMetrics;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.function.Supplier;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.task.support.TaskExecutorAdapter;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** A bean in a real Spring context, with the executor that it runs on. */
record SpringBeans(Service service, Executor executor) {

    @EnableAsync
    @EnableResilientMethods
    public static class Service {

        @Async
        public CompletableFuture<Thread> call(Supplier<Thread> job) {
            return completedFuture(job.get());
        }

        @Async
        @Retryable(maxRetries = Retrying.ATTEMPTS - 1, delay = 50)
        public CompletableFuture<Thread> callWithAttempts(Supplier<Thread> job) {
            return completedFuture(job.get());
        }

        @Async
        public void run(Runnable job) {
            job.run();
        }
    }

    static SpringBeans start(PoolLimits limits, boolean withContextAndMeters, RejectedExecutionHandler policy) {
        ThreadPoolTaskExecutor pool = new ThreadPoolTaskExecutor();
        pool.setCorePoolSize(limits.coreSize());
        pool.setMaxPoolSize(limits.maxSize());
        pool.setQueueCapacity(limits.queueCapacity());
        pool.setRejectedExecutionHandler(policy);
        pool.setDaemon(true);
        pool.initialize();
        Executor executor = withContextAndMeters ? withContextAndMeters(pool) : pool;

        AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
        context.registerBean("taskExecutor", Executor.class, () -> executor);
        context.register(Service.class);
        context.refresh();
        return new SpringBeans(context.getBean(Service.class), executor);
    }

    /** A decorator on the pool itself would be slower, because the pool keeps each decorated task in a map of weak references. */
    private static Executor withContextAndMeters(ThreadPoolTaskExecutor pool) {
        TaskExecutorAdapter adapter = new TaskExecutorAdapter(ExecutorServiceMetrics.monitor(
                Application.bean(MeterRegistry.class), pool.getThreadPoolExecutor(), "spring"));
        adapter.setTaskDecorator(PeerContext::withMdc);
        return adapter;
    }
}
