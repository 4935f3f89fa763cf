package dev.pooled.runtime.engine;

/** Whether the pool as a whole may start a task now: its pause and its rate. Written under the engine's lock. */
final class Throttle {

    final Permits permits = new Permits();

    /** Kept up to date only while something depends on it. */
    long now;

    // Submitters read these without the lock, to choose what to do with a task that did not fit.
    volatile boolean paused;
    volatile Scheduling.Rates rates;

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
}
