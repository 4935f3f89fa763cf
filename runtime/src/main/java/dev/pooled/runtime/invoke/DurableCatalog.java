package dev.pooled.runtime.invoke;

import dev.pooled.Duplicates;
import dev.pooled.TaskPriority;
import dev.pooled.runtime.base.Texts;
import dev.pooled.runtime.config.PoolNames;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Set;
import java.util.UUID;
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

    /** What a key may be made of, beside enums and records. */
    public static final Set<Class<?>> KEY_TYPES = Set.of(
            String.class,
            UUID.class,
            Byte.class,
            Short.class,
            Integer.class,
            Long.class,
            Float.class,
            Double.class,
            BigInteger.class,
            BigDecimal.class);

    public static IllegalArgumentException noSuchMethod(String id, Set<String> known) {
        return new IllegalArgumentException("There is no durable method with the id \"" + Texts.forLog(id) + "\". "
                + (known.isEmpty() ? "This build has none." : PoolNames.didYouMean(id, known)));
    }

    /**
     * One method.
     *
     * @param id the name under which its calls are stored
     * @param bean ArC's identifier of the bean that has it, or null if it is static
     * @param runAt the position of the parameter that has {@code @RunAt}
     * @param keyPosition that of the one that has {@code @PoolKey}, or {@link MethodCatalog#NO_KEY}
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
            int runAt,
            int keyPosition,
            Duplicates duplicates) {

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
