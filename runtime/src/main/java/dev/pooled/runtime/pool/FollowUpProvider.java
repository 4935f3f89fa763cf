package dev.pooled.runtime.pool;

import dev.pooled.runtime.context.Contexts;
import dev.pooled.runtime.engine.CurrentThread;
import dev.pooled.runtime.scheduler.Origin;
import java.util.Map;
import org.eclipse.microprofile.context.spi.ThreadContextController;
import org.eclipse.microprofile.context.spi.ThreadContextProvider;
import org.eclipse.microprofile.context.spi.ThreadContextSnapshot;

/**
 * Carries a task's {@link Origin} into the callbacks that it gives to Mutiny, or to anything else that uses MicroProfile
 * Context Propagation. So what those submit is follow-up work, on whatever thread they run.
 */
public final class FollowUpProvider implements ThreadContextProvider {

    private static final ThreadContextController NOTHING_TO_UNDO = () -> {};
    private static final ThreadContextSnapshot NOTHING = () -> NOTHING_TO_UNDO;

    @Override
    public ThreadContextSnapshot currentContext(Map<String, String> properties) {
        Origin origin = CurrentThread.origin();
        return origin == null ? NOTHING : () -> CurrentThread.resume(origin)::run;
    }

    /** An application that lists the contexts to propagate clears all others, but this one holds nothing of its own. */
    @Override
    public ThreadContextSnapshot clearedContext(Map<String, String> properties) {
        return currentContext(properties);
    }

    @Override
    public String getThreadContextType() {
        return Contexts.FOLLOW_UP_TYPE;
    }
}
