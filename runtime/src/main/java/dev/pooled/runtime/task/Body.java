package dev.pooled.runtime.task;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The work of a task. */
public interface Body {

    @Nullable
    Object call() throws Exception;

    /** The work as {@code Class#method}, for a task whose site does not name it. */
    default String name() {
        return nameOf(this, "call");
    }

    default List<@Nullable Object> arguments() {
        return List.of();
    }

    /** Called if the task was accepted and then failed or was abandoned. */
    default void giveUp() {}

    /** Names a lambda after the class that it is written in. */
    static String nameOf(Object code, String method) {
        String className = code.getClass().getName();
        int lambda = className.indexOf("$$Lambda");
        String written = lambda < 0 ? className : className.substring(0, lambda);
        return written.substring(written.lastIndexOf('.') + 1) + "#" + (lambda < 0 ? method : "lambda");
    }
}
