package dev.pooled.runtime.context;

import org.eclipse.microprofile.context.spi.ThreadContextSnapshot;

/** A kind of context that follows a task. Each implementation is a bean, present only if its extension is. */
public interface Carrier {

    /** Takes a copy on the calling thread. The snapshot is begun inside the task's request scope. */
    ThreadContextSnapshot capture();

    /** What hides the thread's own context of this kind. A new request scope and Vert.x context do that for most kinds. */
    default ThreadContextSnapshot cleared() {
        return ScopeSnapshot.EMPTY;
    }
}
