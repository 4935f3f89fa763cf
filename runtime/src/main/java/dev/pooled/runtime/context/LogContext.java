package dev.pooled.runtime.context;

import java.util.Map;
import org.jboss.logmanager.MDC;

/** The mapped diagnostic context. */
public final class LogContext {

    private LogContext() {}

    public static Map<String, Object> capture() {
        return MDC.isEmpty() ? Map.of() : MDC.copyObject();
    }

    /** Runs code with these entries in place of the thread's own. */
    public static void with(Map<String, Object> entries, Runnable code) {
        Map<String, Object> own = capture();
        MDC.clear();
        try {
            add(entries);
            code.run();
        } finally {
            MDC.clear();
            add(own);
        }
    }

    static void add(Map<String, Object> entries) {
        if (!entries.isEmpty()) {
            entries.forEach(MDC::putObject);
        }
    }
}
