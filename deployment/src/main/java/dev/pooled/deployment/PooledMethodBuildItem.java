package dev.pooled.deployment;

import io.quarkus.builder.item.MultiBuildItem;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationValue;
import org.jboss.jandex.MethodInfo;

/** A method that runs on a pool, because of its own annotation or its class's. */
public final class PooledMethodBuildItem extends MultiBuildItem {

    private final MethodInfo method;
    private final AnnotationInstance origin;
    private final String pool;

    /**
     * Describes a method.
     *
     * @param origin the annotation that the application wrote
     * @param pool empty for the default pool
     */
    public PooledMethodBuildItem(MethodInfo method, AnnotationInstance origin, String pool) {
        this.method = method;
        this.origin = origin;
        this.pool = pool;
    }

    public MethodInfo method() {
        return method;
    }

    String pool() {
        return pool;
    }

    boolean afterCommit() {
        AnnotationValue value = origin.value("afterCommit");
        return value != null && value.asBoolean();
    }

    /** Such as {@code @Pooled("email") on Mailer#send}. */
    public String describe() {
        return Annotations.describe(origin) + " on " + Annotations.nameOf(method);
    }
}
