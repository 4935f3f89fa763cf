package dev.pooled.runtime.durable.claim;

import dev.pooled.runtime.base.Failures;
import dev.pooled.runtime.base.Texts;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A failure as a row's {@code last_error} has it: the exception, its root cause, and where that was thrown. */
final class ErrorText {

    private static final int MAX_CHARS_EACH = 1_000;
    private static final int CAUSES_BEFORE_ROOT = 3;
    private static final int TOP_FRAMES = 3;

    private ErrorText() {}

    static String of(Throwable failure, Method method) {
        List<Throwable> causes = Failures.causesOf(failure).toList();
        Throwable root = causes.get(causes.size() - 1);
        String chain = Stream.concat(
                        causes.stream().limit(Math.min(CAUSES_BEFORE_ROOT, causes.size() - 1)), Stream.of(root))
                .map(ErrorText::describe)
                .collect(Collectors.joining("\nCaused by: "));
        List<StackTraceElement> frames = List.of(root.getStackTrace());
        // The top of the stack may be deep in a library.
        Stream<StackTraceElement> inMethodsClass = frames.stream()
                .filter(frame ->
                        frame.getClassName().equals(method.getDeclaringClass().getName()))
                .limit(1);
        return Stream.concat(frames.stream().limit(TOP_FRAMES), inMethodsClass)
                .distinct()
                .map(frame -> "\n\tat " + frame)
                .collect(Collectors.joining("", chain, ""));
    }

    static String describe(Throwable failure) {
        return Texts.truncate(Texts.of(failure), MAX_CHARS_EACH);
    }
}
