package dev.pooled.extensions;

import dev.pooled.TaskDecorator;
import io.quarkus.arc.Arc;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

@ApplicationScoped
class TenantDecorator implements TaskDecorator {

    @Inject
    Tenant tenant;

    @Override
    public Runnable decorate(Runnable task) {
        if (!Arc.container().requestContext().isActive()) {
            return task;
        }
        String name = tenant.name(); // read in the caller's request scope
        return () -> {
            tenant.set(name); // written to the task's own
            task.run();
        };
    }
}
