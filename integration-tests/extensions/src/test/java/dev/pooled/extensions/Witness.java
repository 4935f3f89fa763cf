package dev.pooled.extensions;

import dev.pooled.Pools;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.context.Context;
import io.quarkus.security.identity.CurrentIdentityAssociation;
import io.quarkus.security.identity.SecurityIdentity;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jboss.logmanager.MDC;

/** Records the context that each request's task had. */
@Singleton
class Witness {

    final Map<String, String> seen = new ConcurrentHashMap<>();

    @Inject
    SecurityIdentity identity;

    @Inject
    CurrentIdentityAssociation association;

    @Inject
    Tenant tenant;

    @Inject
    Work work;

    @Inject
    Pools pools;

    /** Sends a task on its way, and returns the context that the caller is left with. */
    String send(Route route, String id, String tenantName) throws Exception {
        MDC.put("request", id);
        tenant.set(tenantName);
        route.take(work, pools, () -> {
            seen.put(id, identity.getPrincipal().getName() + " " + describe());
            vandalise();
        });
        return describe();
    }

    private String describe() {
        return MDC.get("request") + " " + Span.current().getSpanContext().getTraceId() + " " + MDC.get("litter") + " "
                + tenant.name();
    }

    /** None of this may reach the caller or another task. */
    private void vandalise() {
        MDC.put("litter", "left behind");
        MDC.put("request", "vandalised");
        tenant.set("vandalised");
        association.setIdentity(Users.named("vandal"));
        Context.root().makeCurrent();
    }
}
