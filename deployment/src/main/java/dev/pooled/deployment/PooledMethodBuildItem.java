package dev.pooled.deployment;

import dev.pooled.Duplicates;
import dev.pooled.TaskPriority;
import dev.pooled.runtime.invoke.MethodCatalog;
import io.quarkus.builder.item.MultiBuildItem;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationValue;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.MethodInfo;

/** A method that runs on a pool, because of an annotation on it, on its class or on what it overrides. */
public final class PooledMethodBuildItem extends MultiBuildItem {

    private final ClassInfo type;
    private final MethodInfo method;
    private final AnnotationInstance origin;
    private final String pool;
    private final List<Integer> keyPositions;

    /**
     * Describes a method.
     *
     * @param type the class in which the method is pooled
     * @param origin the annotation that the application wrote
     * @param pool empty for the default pool
     * @param keyPositions the parameters that have {@code @PoolKey}, here or in what the method overrides
     */
    PooledMethodBuildItem(
            ClassInfo type, MethodInfo method, AnnotationInstance origin, String pool, List<Integer> keyPositions) {
        this.type = type;
        this.method = method;
        this.origin = origin;
        this.pool = pool;
        this.keyPositions = keyPositions;
    }

    ClassInfo type() {
        return type;
    }

    MethodInfo method() {
        return method;
    }

    String pool() {
        return pool;
    }

    String poolOr(String defaultPool) {
        return pool.isEmpty() ? defaultPool : pool;
    }

    /** Whether a supertype declares the method, and it is not pooled there. */
    boolean isInherited() {
        return !type.equals(method.declaringClass());
    }

    boolean isFromSpring() {
        return origin.name().equals(Annotations.ASYNC);
    }

    boolean afterCommit() {
        AnnotationValue value = origin.value("afterCommit");
        return value != null && value.asBoolean();
    }

    List<Integer> keyPositions() {
        return keyPositions;
    }

    int attempts() {
        AnnotationValue value = origin.value("attempts");
        return value == null ? 0 : value.asInt();
    }

    boolean isDurable() {
        AnnotationValue value = origin.value("durable");
        return value != null && value.asBoolean();
    }

    Duplicates duplicates() {
        AnnotationValue value = origin.value("duplicates");
        return value == null ? Duplicates.KEEP_ALL : Duplicates.valueOf(value.asEnum());
    }

    /** Empty if the application gave none. */
    String givenId() {
        AnnotationValue value = origin.value("id");
        return value == null ? "" : value.asString();
    }

    /** The name under which its calls are stored. */
    String id() {
        return givenId().isEmpty() ? type.name() + "#" + method.name() : givenId();
    }

    TaskPriority priority() {
        AnnotationValue value = origin.value("priority");
        return value == null ? TaskPriority.NORMAL : TaskPriority.valueOf(value.asEnum());
    }

    List<String> abortOn() {
        AnnotationValue value = origin.value("abortOn");
        return value == null
                ? List.of()
                : Stream.of(value.asClassArray())
                        .map(failure -> failure.name().toString())
                        .toList();
    }

    /** The {@code @Pooled} that the interceptor is to find. */
    AnnotationInstance binding() {
        return isFromSpring()
                ? AnnotationInstance.builder(Annotations.POOLED).value(pool).build()
                : AnnotationInstance.create(Annotations.POOLED, null, origin.values());
    }

    /** What the Dev UI says of it before its first call. */
    public Map<String, Object> summary(String defaultPool) {
        String parameters = method.parameterTypes().stream()
                .map(parameter -> parameter.toString().replaceAll("[\\w.$]*[.$]", ""))
                .collect(Collectors.joining(", "));
        return Map.of(
                "pool",
                poolOr(defaultPool),
                "id",
                MethodCatalog.idOf(
                        method.declaringClass().name().toString(),
                        method.name(),
                        MethodsProcessor.parameterTypesOf(method)),
                "name",
                Annotations.nameOf(method) + "(" + parameters + ")",
                "durable",
                isDurable());
    }

    /** Such as {@code @Pooled("email") on Mailer#send}. */
    String describe() {
        return Annotations.describe(origin) + " on " + Annotations.nameOf(type) + "#" + method.name();
    }
}
