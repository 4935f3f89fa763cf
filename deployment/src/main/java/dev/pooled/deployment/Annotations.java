package dev.pooled.deployment;

import dev.pooled.PoolKey;
import dev.pooled.PoolName;
import dev.pooled.Pooled;
import dev.pooled.RunAt;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationTarget;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.MethodInfo;

/** Reads annotations, and names them and their places in messages. */
public final class Annotations {

    public static final DotName ASYNC = DotName.createSimple("org.springframework.scheduling.annotation.Async");

    static final DotName POOLED = DotName.createSimple(Pooled.class);
    static final DotName POOL_KEY = DotName.createSimple(PoolKey.class);
    static final DotName RUN_AT = DotName.createSimple(RunAt.class);
    static final DotName POOL_NAME = DotName.createSimple(PoolName.class);

    /** The container calls these itself, and expects them to have run when they return. */
    private static final Set<DotName> CONTAINER_CALLBACKS = names(
            "jakarta.enterprise.event.Observes",
            "jakarta.enterprise.event.ObservesAsync",
            "jakarta.enterprise.inject.Produces",
            "jakarta.enterprise.inject.Disposes",
            "jakarta.inject.Inject",
            "jakarta.annotation.PostConstruct",
            "jakarta.annotation.PreDestroy",
            "jakarta.interceptor.AroundInvoke",
            "io.quarkus.runtime.Startup",
            "io.quarkus.runtime.Shutdown");

    private Annotations() {}

    static Set<DotName> names(String... names) {
        return Stream.of(names).map(DotName::createSimple).collect(Collectors.toUnmodifiableSet());
    }

    public static String valueOf(AnnotationInstance annotation) {
        return annotation.value() == null ? "" : annotation.value().asString();
    }

    /** Whether the annotation of a class can apply to this method. */
    static boolean isBusinessMethod(MethodInfo method) {
        return !isOfObject(method) && CONTAINER_CALLBACKS.stream().noneMatch(method::hasAnnotation);
    }

    private static boolean isOfObject(MethodInfo method) {
        return switch (method.name()) {
            case "toString", "hashCode", "clone", "finalize" -> method.parametersCount() == 0;
            case "equals" ->
                method.parametersCount() == 1 && method.parameterType(0).name().equals(DotName.OBJECT_NAME);
            default -> false;
        };
    }

    static String describe(AnnotationInstance annotation) {
        String value = valueOf(annotation);
        return "@" + annotation.name().withoutPackagePrefix() + (value.isEmpty() ? "" : "(\"" + value + "\")");
    }

    /** The class that an annotation is on or in. */
    static ClassInfo classOf(AnnotationTarget target) {
        return switch (target.kind()) {
            case CLASS -> target.asClass();
            case FIELD -> target.asField().declaringClass();
            case METHOD_PARAMETER -> target.asMethodParameter().method().declaringClass();
            case RECORD_COMPONENT -> target.asRecordComponent().declaringClass();
            case TYPE -> classOf(target.asType().enclosingTarget());
            default -> target.asMethod().declaringClass();
        };
    }

    public static String nameOf(AnnotationTarget target) {
        return switch (target.kind()) {
            case CLASS ->
                Objects.requireNonNullElse(
                        target.asClass().simpleName(), target.asClass().name().withoutPackagePrefix());
            case METHOD ->
                nameOf(target.asMethod().declaringClass()) + "#"
                        + target.asMethod().name();
            case METHOD_PARAMETER -> nameOf(target.asMethodParameter().method());
            case FIELD ->
                nameOf(target.asField().declaringClass()) + "#"
                        + target.asField().name();
            default -> target.toString();
        };
    }
}
