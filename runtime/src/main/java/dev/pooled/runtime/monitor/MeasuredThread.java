package dev.pooled.runtime.monitor;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A platform thread that can say how long it has computed, and how long it has stood in line for a processor. */
public final class MeasuredThread extends Thread {

    private volatile @Nullable Path schedulerStats;

    public MeasuredThread(Runnable work) {
        super(null, work, "", 0, false);
    }

    @Override
    public void run() {
        schedulerStats = ownSchedulerStats();
        super.run();
    }

    /** Negative if the thread has ended or the JVM cannot tell. */
    @SuppressWarnings("deprecation")
    long cpuNanos() {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        return threads.isThreadCpuTimeSupported() ? threads.getThreadCpuTime(getId()) : -1;
    }

    /** The time for which the thread could have run but had no processor. Negative where only Linux could tell. */
    long stalledNanos() {
        Path stats = schedulerStats;
        try {
            return stats == null ? -1 : Long.parseLong(Files.readString(stats).split(" ", -1)[1]);
        } catch (IOException ended) {
            return -1;
        }
    }

    private static @Nullable Path ownSchedulerStats() {
        try {
            Path proc = Path.of("/proc");
            return proc.resolve(Files.readSymbolicLink(proc.resolve("thread-self")))
                    .resolve("schedstat");
        } catch (IOException notLinux) {
            return null;
        }
    }
}
