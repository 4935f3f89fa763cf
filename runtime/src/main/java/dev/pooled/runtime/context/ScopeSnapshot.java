package dev.pooled.runtime.context;

import org.eclipse.microprofile.context.spi.ThreadContextController;
import org.eclipse.microprofile.context.spi.ThreadContextSnapshot;

/** Context that is written to a task's request scope. It ends with that scope, so there is nothing to undo. */
public record ScopeSnapshot(Runnable write) implements ThreadContextSnapshot {

    public static final ThreadContextController NOTHING_TO_UNDO = () -> {};
    public static final ScopeSnapshot EMPTY = new ScopeSnapshot(() -> {});

    @Override
    public ThreadContextController begin() {
        write.run();
        return NOTHING_TO_UNDO;
    }
}
