package dev.pooled.runtime.engine;

import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** A host whose clock moves only when told to. */
public class FakeHost implements Host {

    private record Alarm(long due, long order, FutureTask<?> action) {}

    final List<Throwable> reported = new CopyOnWriteArrayList<>();
    volatile boolean onEventLoop;

    private final Queue<Alarm> alarms =
            new PriorityQueue<>(Comparator.comparingLong(Alarm::due).thenComparingLong(Alarm::order));
    private volatile long now;
    private long scheduled;

    public void advance(long nanos) {
        long until = now + nanos;
        for (Alarm alarm = due(until); alarm != null; alarm = due(until)) {
            now = Math.max(now, alarm.due());
            alarm.action().run();
        }
        now = until;
    }

    synchronized long alarmsEverSet() {
        return scheduled;
    }

    private synchronized Alarm due(long until) {
        return alarms.isEmpty() || alarms.peek().due() > until ? null : alarms.poll();
    }

    @Override
    public long now() {
        return now;
    }

    @Override
    public synchronized Future<?> schedule(Runnable action, long delayNanos) {
        FutureTask<?> task = new FutureTask<>(action, null);
        alarms.add(new Alarm(now + delayNanos, scheduled++, task));
        return task;
    }

    @Override
    public void handOff(Runnable action) {
        action.run();
    }

    @Override
    public void report(String message, Throwable failure) {
        reported.add(failure);
    }

    @Override
    public boolean mayBlock() {
        return !onEventLoop;
    }

    @Override
    public boolean continuesTask() {
        return false;
    }
}
