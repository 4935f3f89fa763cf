package dev.pooled.runtime.engine;

import java.util.Collection;

/** Several engines at once. */
public final class Engines {

    private Engines() {}

    /** Waits until all are idle at one moment: each was found idle, and none was given a task meanwhile. */
    public static boolean awaitIdle(Collection<Engine> engines, long nanos) {
        long start = System.nanoTime();
        while (true) {
            long before = offers(engines);
            for (Engine engine : engines) {
                if (!engine.awaitIdle(nanos - (System.nanoTime() - start))) {
                    return false;
                }
            }
            if (offers(engines) == before) {
                return true;
            }
            if (System.nanoTime() - start >= nanos) {
                return false;
            }
        }
    }

    private static long offers(Collection<Engine> engines) {
        return engines.stream().mapToLong(Engine::offers).sum();
    }
}
