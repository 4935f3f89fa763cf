package dev.pooled.benchmarks;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.pooled.PoolLimits;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.jvm.ExecutorServiceMetrics;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.function.Supplier;
import org.jboss.logmanager.MDC;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** A bean in a real Spring context, with the executor that it runs on. */
record SpringBeans(Service service, Executor executor) {

    @EnableAsync
    public static class Service {

        @Async
        public CompletableFuture<Thread> call(Supplier<Thread> job) {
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
        if (withContextAndMeters) {
            pool.setTaskDecorator(SpringBeans::withMdc);
        }
        pool.initialize();
        Executor executor = withContextAndMeters
                ? ExecutorServiceMetrics.monitor(Application.bean(MeterRegistry.class), pool, "spring")
                : pool;

        AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
        context.registerBean("taskExecutor", Executor.class, () -> executor);
        context.register(Service.class);
        context.refresh();
        return new SpringBeans(context.getBean(Service.class), executor);
    }

    /** Through the same calls that the extension makes. */
    private static Runnable withMdc(Runnable task) {
        Map<String, Object> entries = MDC.copyObject();
        return () -> {
            entries.forEach(MDC::putObject);
            try {
                task.run();
            } finally {
                MDC.clear();
            }
        };
    }
}
