package dev.pooled.runtime.context;

import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.context.spi.ThreadContextSnapshot;

/** Carries the OpenTelemetry context. Quarkus's own provider would leave the span on the thread afterwards. */
@Singleton
public class TraceCarrier implements Carrier {

    @Override
    @SuppressWarnings("MustBeClosedChecker")
    public ThreadContextSnapshot capture() {
        Context captured = Context.current();
        return () -> {
            Scope scope = Context.current().equals(captured) ? Scope.noop() : captured.makeCurrent();
            return () -> {
                // A scope closes only while its context is current, and the task may have left another one open.
                if (!Context.current().equals(captured)) {
                    captured.makeCurrent();
                }
                scope.close();
            };
        };
    }
}
