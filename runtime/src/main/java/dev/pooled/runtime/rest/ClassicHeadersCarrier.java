package dev.pooled.runtime.rest;

import dev.pooled.runtime.context.Carrier;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MultivaluedMap;
import java.util.HashMap;
import java.util.Map;
import org.eclipse.microprofile.context.spi.ThreadContextSnapshot;
import org.jboss.resteasy.core.ResteasyContext;
import org.jboss.resteasy.specimpl.ResteasyHttpHeaders;
import org.jboss.resteasy.util.CaseInsensitiveMap;

/**
 * Gives a task a RESTEasy Classic context of its own, with a copy of the request's headers for REST clients to propagate.
 * Quarkus's own provider would share the request itself.
 */
@Singleton
public class ClassicHeadersCarrier implements Carrier {

    @Override
    public ThreadContextSnapshot capture() {
        HttpHeaders request = ResteasyContext.getContextData(HttpHeaders.class);
        HttpHeaders captured = request == null ? null : copyOf(request);
        return () -> {
            Map<Class<?>, Object> context = new HashMap<>();
            if (captured != null) {
                context.put(HttpHeaders.class, copyOf(captured));
            }
            ResteasyContext.pushContextDataMap(context);
            return ResteasyContext::removeContextDataLevel;
        };
    }

    private static HttpHeaders copyOf(HttpHeaders headers) {
        MultivaluedMap<String, String> copy = new CaseInsensitiveMap<>();
        headers.getRequestHeaders().forEach(copy::addAll);
        return new ResteasyHttpHeaders(copy, new HashMap<>(headers.getCookies()));
    }
}
