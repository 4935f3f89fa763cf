package dev.pooled.runtime.context;

import io.smallrye.context.SmallRyeContextManager;
import io.smallrye.context.SmallRyeContextManagerProvider;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.Stream;
import org.eclipse.microprofile.context.ThreadContext;
import org.eclipse.microprofile.context.spi.ThreadContextProvider;
import org.eclipse.microprofile.context.spi.ThreadContextSnapshot;

/** Carries the context of one of the application's, or another library's, MicroProfile providers. */
record ProviderCarrier(ThreadContextProvider provider) implements Carrier {

    /** The pool handles these itself. Quarkus's providers of the first three share or leak the caller's state. */
    private static final String[] HANDLED_HERE = {
        ThreadContext.CDI, ThreadContext.TRANSACTION, "OpenTelemetry", Contexts.FOLLOW_UP_TYPE
    };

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
        ThreadContextSnapshot snapshot = provider.currentContext(Map.of());
        // SmallRye lets a provider answer null when it has nothing to carry.
        return snapshot == null ? () -> () -> {} : snapshot;
    }
}
