package dev.pooled.runtime.context;

import io.opentelemetry.context.Context;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.context.spi.ThreadContextSnapshot;

/** Carries the OpenTelemetry context: the span and the baggage. */
@Singleton
public class TraceCarrier implements Carrier {

    /**
     * Quarkus keeps it in the task's own Vert.x context, so it is left there. A client reads it from that context when it
     * sends a request, which can be after the body has returned.
     */
    @Override
    @SuppressWarnings("MustBeClosedChecker")
    public ThreadContextSnapshot capture() {
        Context captured = Context.current();
        if (captured.equals(Context.root())) {
            return ScopeSnapshot.EMPTY;
        }
        return () -> {
            captured.makeCurrent();
            return ScopeSnapshot.NOTHING_TO_UNDO;
        };
    }
}
