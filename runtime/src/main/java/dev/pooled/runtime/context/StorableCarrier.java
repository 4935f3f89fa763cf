package dev.pooled.runtime.context;

import java.util.Map;
import org.eclipse.microprofile.context.spi.ThreadContextSnapshot;

/** A kind of context that also follows a durable task, as text. The name and the keys are part of the stored format. */
public interface StorableCarrier extends Carrier {

    String IDENTITY = "identity";
    String TRACE = "trace";

    String name();

    /** Takes a copy on the calling thread, which may block. It is empty if there is nothing to carry. */
    Map<String, String> store();

    /** Whether calls for which it has stored different values are never duplicates. The thread has a request scope. */
    default boolean separatesCalls() {
        return false;
    }

    ThreadContextSnapshot load(Map<String, String> stored);
}
