package dev.pooled.runtime.pool;

import dev.pooled.Outcome;
import dev.pooled.runtime.engine.Task;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a site's tasks do their work.
 *
 * @param <W> the work of one task, such as a runnable or the invocation of a method
 */
public interface Body<W> {

    @Nullable
    Object call(W work, Submission<?> task) throws Exception;

    /** The work as {@code Class#method}. */
    String name(W work);

    /** The name, followed by the types of the parameters if the work is a method. */
    default String signature(W work) {
        return name(work);
    }

    /** The attempts that were made before the work became this task. */
    default int earlierAttempts(W work) {
        return 0;
    }

    /** Whether the work will become another task after this failure, as a stored one does. */
    default boolean hasNextAttempt(W work, Throwable failure) {
        return false;
    }

    default List<@Nullable Object> arguments(W work) {
        return List.of();
    }

    default boolean isRetriable(Throwable failure) {
        return false;
    }

    /** The subtask that has to start for the work to get on, if any. */
    default @Nullable Task awaitedSubtask(W work) {
        return null;
    }

    /** Called if the task was accepted and then failed or was abandoned. */
    default void giveUp(W work) {}

    /** Gives the work of a stored task its outcome. */
    default void ended(W work, Outcome outcome, @Nullable Object result) {}

    static String nameOf(Method method) {
        return method.getDeclaringClass().getSimpleName() + "#" + method.getName();
    }

    static String signatureOf(Method method) {
        return Stream.of(method.getParameterTypes())
                .map(Class::getSimpleName)
                .collect(Collectors.joining(", ", nameOf(method) + "(", ")"));
    }

    /** Names a lambda after the class that it is written in. */
    static String nameOf(Object code, String method) {
        String className = code.getClass().getName();
        int lambda = className.indexOf("$$Lambda");
        String written = lambda < 0 ? className : className.substring(0, lambda);
        return written.substring(written.lastIndexOf('.') + 1) + "#" + (lambda < 0 ? method : "lambda");
    }
}
