package dev.pooled.runtime.engine;

import dev.pooled.runtime.base.Alarm;
import dev.pooled.runtime.base.Host;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;

/** A host whose clock moves only when told to. Alarms ring on the thread that moves it. */
public class FakeHost implements Host {

    final List<Throwable> reported = new CopyOnWriteArrayList<>();
    volatile boolean onEventLoop;

    private final List<FakeAlarm> alarms = new CopyOnWriteArrayList<>();

    private volatile long now;

    public void advance(long nanos) {
        long until = now + nanos;
        for (FakeAlarm alarm = firstDueBy(until); alarm != null; alarm = firstDueBy(until)) {
            now = Math.max(now, alarm.due.getAndSet(Alarm.NEVER));
            alarm.action.run();
        }
        now = until;
    }

    /** Moves the clock, as if the timer's thread had yet to wake up. */
    void skip(long nanos) {
        now += nanos;
    }

    private FakeAlarm firstDueBy(long time) {
        FakeAlarm first = null;
        for (FakeAlarm alarm : alarms) {
            if (alarm.due.get() <= time && (first == null || alarm.due.get() < first.due.get())) {
                first = alarm;
            }
        }
        return first;
    }

    boolean hasAlarmSet() {
        return alarms.stream().anyMatch(Alarm::isSet);
    }

    @Override
    public long now() {
        return now;
    }

    @Override
    public Alarm newAlarm(Runnable action) {
        FakeAlarm alarm = new FakeAlarm(action, new AtomicLong(Alarm.NEVER));
        alarms.add(alarm);
        return alarm;
    }

    @Override
    public void report(String message, Throwable failure) {
        reported.add(failure);
    }

    @Override
    public boolean mayBlock() {
        return !onEventLoop;
    }

    private record FakeAlarm(Runnable action, AtomicLong due) implements Alarm {

        @Override
        public void ringBy(long time) {
            due.accumulateAndGet(time, Math::min);
        }

        @Override
        public boolean isSet() {
            return due.get() != NEVER;
        }
    }
}
