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
 * <pre>{@code
 * @Pooled("webhooks")
 * public void deliver(@PoolKey String customer, Event event) { ... }
 * }</pre>
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.PARAMETER)
public @interface PoolKey {}
