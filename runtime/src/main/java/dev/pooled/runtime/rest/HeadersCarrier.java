package dev.pooled.runtime.rest;

import dev.pooled.runtime.context.Carrier;
import dev.pooled.runtime.context.ScopeSnapshot;
import io.quarkus.arc.Arc;
import io.quarkus.arc.ManagedContext;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.inject.Alternative;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.HttpHeaders;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jboss.resteasy.reactive.server.core.CurrentRequestManager;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.jaxrs.HttpHeadersImpl;
import org.jspecify.annotations.Nullable;

/** Carries a copy of the request's headers. A REST client gets those that it propagates from the bean made here. */
@Singleton
public class HeadersCarrier implements Carrier {

    private final ManagedContext requestScope = Arc.container().requestContext();
    private final CarriedHeaders carried;

    HeadersCarrier(CarriedHeaders carried) {
        this.carried = carried;
    }

    @Override
    public ScopeSnapshot capture() {
        if (!requestScope.isActive()) {
            return ScopeSnapshot.EMPTY;
        }
        ResteasyReactiveRequestContext request = CurrentRequestManager.get();
        List<Map.Entry<String, String>> headers = request == null ? carried.get() : copyOf(request.getHttpHeaders());
        return headers == null ? ScopeSnapshot.EMPTY : new ScopeSnapshot(() -> carried.set(headers));
    }

    private static List<Map.Entry<String, String>> copyOf(HttpHeaders headers) {
        List<Map.Entry<String, String>> copy = new ArrayList<>();
        headers.getRequestHeaders()
                .forEach((name, values) ->
                        values.forEach(value -> copy.add(new AbstractMap.SimpleEntry<>(name, value))));
        return copy;
    }

    /** Takes the place of Quarkus's own bean, and does the same outside a task. */
    @Produces
    @RequestScoped
    @Alternative
    @Priority(Integer.MIN_VALUE)
    HttpHeaders headers() {
        ResteasyReactiveRequestContext request = CurrentRequestManager.get();
        if (request != null) {
            return request.getHttpHeaders();
        }
        List<Map.Entry<String, String>> headers = carried.get();
        if (headers == null) {
            throw new IllegalStateException("No REST request in progress");
        }
        return new HttpHeadersImpl(headers);
    }

    /** The headers of the request that a task stems from. */
    @RequestScoped
    static class CarriedHeaders {

        private volatile @Nullable List<Map.Entry<String, String>> headers;

        @Nullable
        List<Map.Entry<String, String>> get() {
            return headers;
        }

        void set(List<Map.Entry<String, String>> headers) {
            this.headers = headers;
        }
    }
}
