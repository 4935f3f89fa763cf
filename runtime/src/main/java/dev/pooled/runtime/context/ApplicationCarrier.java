package dev.pooled.runtime.context;

import dev.pooled.TaskContextCarrier;
import io.quarkus.arc.ManagedContext;
import java.util.LinkedHashMap;
import java.util.Map;

/** Carries what one of the application's {@link TaskContextCarrier}s captures. */
record ApplicationCarrier(TaskContextCarrier carrier, ManagedContext requestScope) implements Carrier {

    @Override
    public ScopeSnapshot capture() {
        try {
            Map<String, String> captured = requestScope.isActive() ? carrier.capture() : null;
            if (captured == null || captured.isEmpty()) {
                return ScopeSnapshot.EMPTY;
            }
            Map<String, String> copy = new LinkedHashMap<>(captured);
            return new ScopeSnapshot(() -> carrier.restore(new LinkedHashMap<>(copy)));
        } catch (Throwable failure) {
            // The task must not run without this context, and its caller expects a failure to come from the task.
            return new ScopeSnapshot(() -> {
                throw Failures.<RuntimeException>rethrow(failure);
            });
        }
    }
}
