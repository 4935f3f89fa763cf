package dev.pooled.runtime.base;

/** Runs one short action of the pools' own on the timer's thread. It can be set any number of times. */
public interface Alarm {

    /** The time of something that is not going to happen. */
    long NEVER = Long.MAX_VALUE;

    /** Makes sure that the action runs at this {@link Host#now time} or sooner. */
    void ringBy(long time);

    /** Whether the action is going to run. */
    boolean isSet();

    /** When a timeout that begins now is over. A timeout of 0 is none. */
    static long afterTimeout(long now, long timeout) {
        return timeout == 0 ? NEVER : after(now, timeout);
    }

    /** Adds a delay to a time without overflowing. */
    static long after(long time, long nanos) {
        return nanos < NEVER - time ? time + nanos : NEVER;
    }
}
