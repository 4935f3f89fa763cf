package dev.pooled;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes one parameter of a {@link Pooled} method the key of its tasks. Tasks with equal keys run one at a time and in
 * order, whichever of the pool's methods made them. Different keys take turns. Null is a key like any other.
 *
 * <p>On a {@linkplain Pooled#durable durable} method this holds across all replicas. The key is then a string, a number, a UUID,
 * an enum or a record of these, and keys are equal if their JSON is.
 *
 * <pre>{@code
 * @Pooled("webhooks")
 * public void deliver(@PoolKey String customer, Event event) { ... }
 * }</pre>
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.PARAMETER)
public @interface PoolKey {}
