package dev.pooled.runtime.future;

/** Something that a future is waiting for. */
public sealed interface Dependency permits Producer, Link, Dependency.Several {

    /** A list of them. Most futures have one, and so need none of these. */
    record Several(Dependency newest, Dependency others) implements Dependency {}
}
