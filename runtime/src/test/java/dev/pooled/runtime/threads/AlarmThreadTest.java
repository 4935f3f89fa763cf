package dev.pooled.runtime.threads;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.runtime.base.Alarm;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class AlarmThreadTest {

    private final long epoch = System.nanoTime();
    private final List<Throwable> faults = new CopyOnWriteArrayList<>();
    private final AlarmThread thread =
            new AlarmThread(() -> System.nanoTime() - epoch, Thread::new, faults::add).start();

    @AfterEach
    void close() {
        thread.close();
    }

    @Test
    void anAlarmCanBeBroughtForwardAndSetAgain() throws InterruptedException {
        Semaphore rings = new Semaphore(0);
        Alarm alarm = thread.newAlarm(rings::release);

        for (int i = 0; i < 1_000; i++) {
            alarm.ringBy(TimeUnit.DAYS.toNanos(1));
            alarm.ringBy(0);
            assertThat(rings.tryAcquire(30, SECONDS)).isTrue();
        }

        assertThat(alarm.isSet()).isFalse();
    }

    @Test
    void anActionThatFailsIsLoggedOnceAndRunAgain() throws InterruptedException {
        CountDownLatch runs = new CountDownLatch(3);
        Alarm alarm = thread.newAlarm(() -> {
            runs.countDown();
            throw new OutOfMemoryError();
        });

        alarm.ringBy(0);

        assertThat(runs.await(30, SECONDS)).isTrue();
        assertThat(faults).singleElement().isInstanceOf(OutOfMemoryError.class);
    }

    @Test
    void itGoesOnThoughAFailureCannotBeReported() throws InterruptedException {
        AlarmThread mute = new AlarmThread(() -> System.nanoTime() - epoch, Thread::new, error -> {
                    throw new OutOfMemoryError();
                })
                .start();
        CountDownLatch runs = new CountDownLatch(2);
        try {
            mute.newAlarm(() -> {
                        runs.countDown();
                        throw new OutOfMemoryError();
                    })
                    .ringBy(0);

            assertThat(runs.await(30, SECONDS)).isTrue();
        } finally {
            mute.close();
        }
    }
}
