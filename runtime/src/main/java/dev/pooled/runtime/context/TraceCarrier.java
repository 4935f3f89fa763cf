package dev.pooled.runtime.context;

import io.opentelemetry.api.baggage.propagation.W3CBaggagePropagator;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.context.propagation.TextMapPropagator;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.TreeMap;
import org.eclipse.microprofile.context.spi.ThreadContextSnapshot;
import org.jspecify.annotations.Nullable;

/** Carries the OpenTelemetry context: the span and the baggage. */
@Singleton
public class TraceCarrier implements StorableCarrier {

    private static final TextMapGetter<Map<String, String>> HEADERS = new TextMapGetter<>() {
        @Override
        public Iterable<String> keys(Map<String, String> headers) {
            return headers.keySet();
        }

        @Override
        public @Nullable String get(@Nullable Map<String, String> headers, String key) {
            return headers == null ? null : headers.get(key);
        }
    };

    private final TextMapPropagator w3c =
            TextMapPropagator.composite(W3CTraceContextPropagator.getInstance(), W3CBaggagePropagator.getInstance());

    @Override
    public String name() {
        return TRACE;
    }

    @Override
    public Map<String, String> store() {
        Map<String, String> headers = new TreeMap<>();
        w3c.inject(Context.current(), headers, (same, key, value) -> headers.put(key, value));
        return headers;
    }

    @Override
    public ThreadContextSnapshot load(Map<String, String> stored) {
        return snapshotOf(w3c.extract(Context.root(), stored, HEADERS));
    }

    @Override
    public ThreadContextSnapshot capture() {
        return snapshotOf(Context.current());
    }

    /**
     * Quarkus keeps it in the task's own Vert.x context, so it is left there. A client reads it from that context when it
     * sends a request, which can be after the body has returned.
     */
    @SuppressWarnings("MustBeClosedChecker")
    private static ThreadContextSnapshot snapshotOf(Context captured) {
        if (captured.equals(Context.root())) {
            return ScopeSnapshot.EMPTY;
        }
        return () -> {
            captured.makeCurrent();
            return ScopeSnapshot.NOTHING_TO_UNDO;
        };
    }
}
