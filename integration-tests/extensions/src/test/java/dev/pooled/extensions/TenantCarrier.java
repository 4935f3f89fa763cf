package dev.pooled.extensions;

import dev.pooled.TaskContextCarrier;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Map;

@ApplicationScoped
class TenantCarrier implements TaskContextCarrier {

    @Inject
    Tenant tenant;

    @Override
    public Map<String, String> capture() {
        return Map.of("tenant", tenant.name()); // read in the caller's request scope
    }

    @Override
    public void restore(Map<String, String> captured) {
        tenant.set(captured.get("tenant")); // written to the task's own
    }
}
