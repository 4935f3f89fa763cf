package dev.pooled;

import jakarta.enterprise.util.Nonbinding;
import jakarta.interceptor.InterceptorBinding;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a method on a pool instead of on the calling thread.
 *
 * <pre>{@code
 * @Pooled("expensive")
 * public CompletableFuture<Report> build(String type) {
 *     return CompletableFuture.completedFuture(render(type));
 * }
 * }</pre>
 *
 * <p>The method returns {@code void}, {@code Future}, {@code CompletionStage}, {@code CompletableFuture} or
 * {@code Uni}. It runs in a request scope of its own, outside the caller's transaction, with a copy of the caller's
 * identity, MDC and trace. Its other interceptors run on the pool too.
 *
 * <p>On a class, this covers the public instance methods that the class declares, except observers, producers,
 * life-cycle methods and those of {@code Object}. A method's own annotation wins.
 */
@InterceptorBinding
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface Pooled {

    /** The pool's name, or empty for {@code quarkus.pooled.default-pool}. */
    @Nonbinding
    String value() default "";

    /**
     * Whether a call inside a transaction waits until that has committed, and never runs if it rolls back. For
     * {@code void} methods only.
     */
    @Nonbinding
    boolean afterCommit() default false;

    /** Which of the pool's waiting tasks start first. */
    @Nonbinding
    TaskPriority priority() default TaskPriority.NORMAL;

    /**
     * How often a call that fails or times out is made in all, or 0 for the default: once, or 20 times if it is
     * {@link #durable}. Between attempts it holds no thread, and waits as the pool's {@code retry.delay} says.
     */
    @Nonbinding
    int attempts() default 0;

    /**
     * The failures, with their subclasses, that are not worth another attempt. {@code Error}s, cancellation and failures of
     * security and of validation never are.
     */
    @Nonbinding
    Class<? extends Throwable>[] abortOn() default {};

    /**
     * Whether a call is stored in the application's database, in the caller's transaction, for any replica to run. It then
     * survives a crash. What its {@code @Transactional} writes to that database happens exactly once, and all else at least
     * once. For {@code void} methods whose arguments JSON can bring back.
     */
    @Nonbinding
    boolean durable() default false;

    /**
     * The name under which {@link #durable} calls are stored, or empty for the full class name, {@code #} and the method's
     * name. Set it to the old name when you rename either.
     */
    @Nonbinding
    String id() default "";

    /** What becomes of duplicate calls that are waiting. Anything but {@code KEEP_ALL} needs {@link #durable}. */
    @Nonbinding
    Duplicates duplicates() default Duplicates.KEEP_ALL;
}
