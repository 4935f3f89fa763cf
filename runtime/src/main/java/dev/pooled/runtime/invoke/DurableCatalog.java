package dev.pooled.runtime.invoke;

import dev.pooled.TaskPriority;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The durable methods that the build found.
 *
 * @param dataSource the name of the data source that has their table, or null for the default one
 * @param databaseKind Quarkus's name for its kind of database
 */
public record DurableCatalog(@Nullable String dataSource, String databaseKind, List<Entry> methods) {

    public static final int NO_RUN_AT = -1;

    /**
     * One method.
     *
     * @param id the name under which its calls are stored
     * @param bean ArC's identifier of the bean that has it, or null if it is static
     * @param runAt the position of the parameter that has {@code @RunAt}
     */
    public record Entry(
            String id,
            String pool,
            @Nullable String bean,
            String type,
            String name,
            List<String> parameterTypes,
            List<String> parameterNames,
            TaskPriority priority,
            int attempts,
            List<String> abortOn,
            int runAt) {

        public Method method() {
            return Stream.of(declaringClass().getDeclaredMethods())
                    .filter(method -> method.getName().equals(name)
                            && MethodCatalog.parameterTypesOf(method).equals(parameterTypes))
                    .findFirst()
                    .orElseThrow();
        }

        private Class<?> declaringClass() {
            try {
                return Class.forName(type, false, Thread.currentThread().getContextClassLoader());
            } catch (ClassNotFoundException e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
