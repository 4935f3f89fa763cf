package dev.pooled.runtime.engine;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the pools are doing on the current thread. A thread on which they do nothing has none. */
public final class Nesting {

    private static final ThreadLocal<Nesting> CURRENT = new ThreadLocal<>();

    private final @Nullable Engine home;
    private int entries;

    /** How many caller-run bodies are on this thread's stack. */
    int bodies;

    /** How many tasks are being settled on this thread's stack. */
    int settlements;

    private Nesting(@Nullable Engine home) {
        this.home = home;
    }

    /** Whether the current thread runs a task of any pool, or code that a task's end has set off. */
    public static boolean isInsideTask() {
        return CURRENT.get() != null;
    }

    /** Runs code that a task left to be run later, so that a draining pool still accepts work from it. */
    public static <T> T onBehalfOfTask(Supplier<T> code) {
        Nesting nesting = enter();
        try {
            return code.get();
        } finally {
            nesting.exit();
        }
    }

    static void becomeWorkerOf(Engine engine) {
        CURRENT.set(new Nesting(engine));
    }

    static boolean isWorkerOf(Engine engine) {
        Nesting nesting = CURRENT.get();
        return nesting != null && nesting.home == engine;
    }

    static int callerRunDepth() {
        Nesting nesting = CURRENT.get();
        return nesting == null ? 0 : nesting.bodies;
    }

    static Nesting enter() {
        Nesting nesting = CURRENT.get();
        if (nesting == null) {
            nesting = new Nesting(null);
            CURRENT.set(nesting);
        }
        nesting.entries++;
        return nesting;
    }

    void exit() {
        if (--entries == 0 && home == null) {
            CURRENT.remove();
        }
    }
}
