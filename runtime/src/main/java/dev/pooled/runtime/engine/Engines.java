package dev.pooled.runtime.engine;

import java.util.Collection;

/** Several engines at once. */
public final class Engines {

    private Engines() {}

    /** Waits until all are idle at one moment: each was found idle, and none was given a task meanwhile. */
    public static boolean awaitIdle(Collection<Engine> engines, long nanos) {
        long start = System.nanoTime();
        while (true) {
            long before = accepted(engines);
            for (Engine engine : engines) {
                if (!engine.awaitIdle(nanos - (System.nanoTime() - start))) {
                    return false;
                }
            }
            if (accepted(engines) == before) {
                return true;
            }
            if (System.nanoTime() - start >= nanos) {
                return false;
            }
        }
    }

    /** Rejected tasks are left out, so that a stream of them cannot keep a drain waiting. */
    private static long accepted(Collection<Engine> engines) {
        return engines.stream().mapToLong(Engine::accepted).sum();
    }
}
