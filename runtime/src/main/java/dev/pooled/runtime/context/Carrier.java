package dev.pooled.runtime.context;

import org.eclipse.microprofile.context.spi.ThreadContextSnapshot;

/** A kind of context that follows a task. Each implementation is a bean, present only if its extension is. */
public interface Carrier {

    /** Takes a copy on the calling thread. The snapshot is begun inside the task's request scope. */
    ThreadContextSnapshot capture();
}
