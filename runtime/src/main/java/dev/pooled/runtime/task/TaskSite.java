package dev.pooled.runtime.task;

import dev.pooled.runtime.engine.Task;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/**
 * What all calls of one method, or all tasks of one kind given to an executor, have in common.
 *
 * @param name the method as {@code Class#method}, or null if each task is named after its own class
 * @param flattens whether a future or {@code Uni} that the body returns stands for the task's result
 */
public record TaskSite(
        Dispatcher dispatcher, Task.Kind kind, @Nullable String name, boolean flattens, TaskTimer timer) {

    public static String nameOf(Method method) {
        return method.getDeclaringClass().getSimpleName() + "#" + method.getName();
    }
}
