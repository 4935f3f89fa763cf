package dev.pooled.runtime.context;

import io.smallrye.context.SmallRyeContextManager;
import io.smallrye.context.SmallRyeContextManagerProvider;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.eclipse.microprofile.context.ThreadContext;
import org.eclipse.microprofile.context.spi.ThreadContextProvider;
import org.eclipse.microprofile.context.spi.ThreadContextSnapshot;

/** Carries the context of one of the application's, or another library's, MicroProfile providers. */
record ProviderCarrier(ThreadContextProvider provider) implements Carrier {

    /** The pool handles these itself. Quarkus's providers of the first four share or leak the caller's state. */
    private static final String[] HANDLED_HERE = {
        ThreadContext.CDI, ThreadContext.TRANSACTION, "OpenTelemetry", "JAX-RS", Contexts.FOLLOW_UP_TYPE
    };

    /** This is the caller's request itself, which a task must not see even when it runs on the caller's thread. */
    private static final String SERVLET = "Servlet";

    static Stream<Carrier> discover() {
        return SmallRyeContextManagerProvider.getManager()
                .getProviderPlan(
                        SmallRyeContextManager.ALL_REMAINING_ARRAY, HANDLED_HERE, SmallRyeContextManager.NO_STRING)
                .propagatedProviders
                .stream()
                .sorted(Comparator.comparing(ThreadContextProvider::getThreadContextType))
                .map(ProviderCarrier::new);
    }

    @Override
    public ThreadContextSnapshot capture() {
        // SmallRye lets a provider answer null when it has nothing to carry.
        ThreadContextSnapshot snapshot =
                provider.getThreadContextType().equals(SERVLET) ? null : provider.currentContext(Map.of());
        return snapshot == null ? cleared() : snapshot;
    }

    @Override
    public ThreadContextSnapshot cleared() {
        return Objects.requireNonNullElse(provider.clearedContext(Map.of()), ScopeSnapshot.EMPTY);
    }
}
