package dev.pooled.runtime.context;

import io.quarkus.arc.InjectableContext.ContextState;
import io.quarkus.arc.ManagedContext;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/** The request scope of one task or stage. Many never use theirs, so ArC's state is made at the first {@link #activate}. */
public final class TaskScope {

    private static final AtomicReferenceFieldUpdater<TaskScope, @Nullable Object> STATE =
            AtomicReferenceFieldUpdater.newUpdater(TaskScope.class, Object.class, "state");
    private static final Object ENDED_UNUSED = new Object();

    private final ManagedContext requestScope;

    /** Null, ArC's state, or {@link #ENDED_UNUSED}. */
    private volatile @Nullable Object state;

    TaskScope(ManagedContext requestScope) {
        this.requestScope = requestScope;
    }

    /** Makes this the current scope, on any thread. One that has ended is inactive all the same. */
    void activate() {
        if (state == null) {
            STATE.compareAndSet(this, null, requestScope.initializeState());
        }
        requestScope.activate(state instanceof ContextState made ? made : destroyedState());
    }

    private ContextState destroyedState() {
        ContextState destroyed = requestScope.initializeState();
        requestScope.destroy(destroyed);
        return destroyed;
    }

    /** Destroys its beans, unless that has been done. */
    void end() {
        if (!STATE.compareAndSet(this, null, ENDED_UNUSED) && state instanceof ContextState made && made.isValid()) {
            requestScope.destroy(made);
        }
    }
}
