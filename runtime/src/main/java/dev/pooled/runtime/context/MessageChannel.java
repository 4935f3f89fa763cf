package dev.pooled.runtime.context;

import org.jspecify.annotations.Nullable;

/** A channel of Quarkus Messaging, as the pools see it when they get a call for one of its messages. */
public interface MessageChannel {

    /** Finds the channel on whose message the current thread is working. It is a bean only with Messaging. */
    @FunctionalInterface
    interface Finder {
        Finder ABSENT = () -> null;

        @Nullable
        MessageChannel current();
    }

    /** Notes that the current thread calls a pool for a message. Some task may be waiting for its returned stage meanwhile. */
    void callsPool(boolean anyStageIsPending);

    /** Asks for no more messages until the holder is released. Does not block, and calls no application code. */
    void holdBack(Object holder);

    void release(Object holder);
}
