package dev.pooled.runtime.context;

import dev.pooled.TaskContextCarrier;
import dev.pooled.runtime.base.Failures;
import io.quarkus.arc.InjectableBean;
import io.quarkus.arc.InstanceHandle;
import io.quarkus.arc.ManagedContext;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Carries what one of the application's {@link TaskContextCarrier}s captures.
 *
 * @param name that of its class
 */
record ApplicationCarrier(String name, TaskContextCarrier carrier, ManagedContext requestScope)
        implements StorableCarrier {

    static ApplicationCarrier of(InstanceHandle<TaskContextCarrier> handle, ManagedContext requestScope) {
        InjectableBean<?> bean = handle.getBean();
        // One class may produce several.
        String suffix = bean.getKind() == InjectableBean.Kind.CLASS ? "" : "#" + bean.getIdentifier();
        return new ApplicationCarrier(bean.getBeanClass().getName() + suffix, handle.get(), requestScope);
    }

    @Override
    public Map<String, String> store() {
        Map<String, String> captured = requestScope.isActive() ? carrier.capture() : null;
        return captured == null || captured.isEmpty() ? Map.of() : new LinkedHashMap<>(captured);
    }

    @Override
    public boolean separatesCalls() {
        return carrier.separatesCalls();
    }

    @Override
    public ScopeSnapshot load(Map<String, String> stored) {
        return stored.isEmpty()
                ? ScopeSnapshot.EMPTY
                : new ScopeSnapshot(() -> carrier.restore(new LinkedHashMap<>(stored)));
    }

    @Override
    public ScopeSnapshot capture() {
        try {
            return load(store());
        } catch (Throwable failure) {
            if (!requestScope.isActive()) {
                // Another thread has ended the request meanwhile, so the call counts as one from outside a request.
                return ScopeSnapshot.EMPTY;
            }
            // The task must not run without this context, and its caller expects a failure to come from the task.
            return new ScopeSnapshot(() -> {
                throw Failures.<RuntimeException>rethrow(failure);
            });
        }
    }
}
