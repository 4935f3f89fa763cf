package dev.pooled.runtime.context;

import java.util.Map;
import org.jboss.logmanager.MDC;

/** The mapped diagnostic context. */
public final class LogContext {

    private LogContext() {}

    public static Map<String, Object> capture() {
        return MDC.isEmpty() ? Map.of() : MDC.copyObject();
    }

    static void add(Map<String, Object> entries) {
        if (!entries.isEmpty()) {
            entries.forEach(MDC::putObject);
        }
    }
}
