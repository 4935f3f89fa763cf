package dev.pooled;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks the {@code Instant} or {@code Duration} parameter of a {@linkplain Pooled#durable durable} method that says how soon
 * a call may run. A duration counts from the call, and null means now.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.PARAMETER)
public @interface RunAt {}
