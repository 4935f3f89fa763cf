package dev.pooled.benchmarks;

import io.quarkus.arc.Arc;
import io.quarkus.arc.ManagedContext;
import java.util.Map;
import org.jboss.logmanager.MDC;

/** Gives a peer's tasks the MDC of their caller, and a request scope, as the extension does for its own. */
final class PeerContext {

    private PeerContext() {}

    static Runnable withMdc(Runnable task) {
        return withMdc(MDC.copyObject(), task);
    }

    static Runnable withMdc(Map<String, Object> entries, Runnable task) {
        return () -> {
            entries.forEach(MDC::putObject);
            try {
                task.run();
            } finally {
                MDC.clear();
            }
        };
    }

    static Runnable withRequestScope(Runnable task) {
        return () -> {
            ManagedContext scope = Arc.container().requestContext();
            scope.activate();
            try {
                task.run();
            } finally {
                scope.terminate();
            }
        };
    }
}
