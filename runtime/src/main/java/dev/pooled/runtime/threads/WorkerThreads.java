package dev.pooled.runtime.threads;

import dev.pooled.runtime.config.PoolSettings;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;

/** Makes a pool's threads. They inherit nothing from the caller that happens to start them, such as its MDC. */
public final class WorkerThreads {

    private WorkerThreads() {}

    public static ThreadFactory of(PoolSettings pool) {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        AtomicLong numbers = new AtomicLong();
        ThreadFactory unnamed = pool.engine().threadPerTask() ? virtual() : WorkerThreads::platform;
        return work -> prepare(unnamed.newThread(work), pool.threadNamePrefix() + numbers.incrementAndGet(), loader);
    }

    @SuppressWarnings("ThreadPriorityCheck")
    static Thread prepare(Thread thread, String name, ClassLoader loader) {
        thread.setName(name);
        thread.setContextClassLoader(loader);
        thread.setDaemon(true);
        thread.setPriority(Thread.NORM_PRIORITY);
        return thread;
    }

    static Thread platform(Runnable work) {
        return new Thread(null, work, "", 0, false);
    }

    /** By reflection, because this is compiled for Java 17. */
    private static ThreadFactory virtual() {
        try {
            Class<?> type = Class.forName("java.lang.Thread$Builder");
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            type.getMethod("inheritInheritableThreadLocals", boolean.class).invoke(builder, false);
            return (ThreadFactory) type.getMethod("factory").invoke(builder);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Virtual threads are not available", e);
        }
    }
}
