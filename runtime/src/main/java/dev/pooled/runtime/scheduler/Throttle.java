package dev.pooled.runtime.scheduler;

import dev.pooled.runtime.base.Alarm;
import org.jspecify.annotations.Nullable;

/** Whether the pool as a whole may start a task now: its pause and its rate. */
final class Throttle {

    final Permits permits = new Permits();

    /** Kept up to date only while something depends on it. */
    long now;

    boolean paused;
    Scheduling.Rates rates;

    Throttle(Scheduling settings) {
        this.paused = settings.paused();
        this.rates = settings.rates();
    }

    boolean limitsRate() {
        return rates.interval() != 0 || rates.keyInterval() != 0;
    }

    /** Returns whether this start follows the last as closely as a rate allows. */
    boolean takePermits(@Nullable Lane key) {
        boolean pacedByPool = permits.take(rates.interval(), now);
        return (key != null && key.permits.take(rates.keyInterval(), now)) || pacedByPool;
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
