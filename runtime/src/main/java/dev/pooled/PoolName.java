package dev.pooled;

import jakarta.inject.Qualifier;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Selects a pool to inject as a {@link Pool}, {@code ManagedExecutor}, {@code ExecutorService} or {@code Executor}. On
 * a {@link RejectionHandler} or {@link TaskDecorator} bean, ties that bean to one pool.
 */
@Qualifier
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.PARAMETER, ElementType.METHOD, ElementType.TYPE})
public @interface PoolName {

    /** The pool's name. */
    String value();
}
