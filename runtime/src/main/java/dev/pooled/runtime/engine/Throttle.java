package dev.pooled.runtime.engine;

/** Whether the pool as a whole may start a task now: its pause and its rate. Guarded by the engine's lock. */
final class Throttle {

    final Permits permits = new Permits();

    /** Kept up to date only while something depends on it. */
    long now;

    // A submitter whose task did not fit reads these just after it has let go of the lock. Its next step checks again.
    boolean paused;
    Scheduling.Rates rates;

    Throttle(Scheduling settings) {
        this.paused = settings.paused();
        this.rates = settings.rates();
    }

    boolean limitsRate() {
        return rates.interval() != 0 || rates.keyInterval() != 0;
    }

    /** When the next task may get a slot. */
    long opensAt(int ready) {
        return paused ? Alarm.NEVER : permits.nextAt(rates.interval(), now, ready);
    }

    /** How many more tasks may get a slot within this time. */
    long startsWithin(long nanos, int ready) {
        long opensAt = opensAt(ready);
        if (opensAt > now + nanos) {
            return 0;
        }
        return rates.interval() == 0 ? Long.MAX_VALUE : 1 + (now + nanos - Math.max(opensAt, now)) / rates.interval();
    }
}
