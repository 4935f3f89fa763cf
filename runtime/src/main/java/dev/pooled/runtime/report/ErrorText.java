package dev.pooled.runtime.report;

import dev.pooled.runtime.base.Failures;
import dev.pooled.runtime.base.Texts;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A failure in a few lines: the exception, its root cause, and where that was thrown. */
public final class ErrorText {

    private static final int MAX_CHARS_EACH = 1_000;
    private static final int CAUSES_BEFORE_ROOT = 3;
    private static final int TOP_FRAMES = 3;

    private ErrorText() {}

    /** The method is given as {@code Class#method}, with or without its parameters. */
    public static String of(Throwable failure, String method) {
        List<Throwable> causes = Failures.causesOf(failure).toList();
        Throwable root = causes.get(causes.size() - 1);
        String chain = Stream.concat(
                        causes.stream().limit(Math.min(CAUSES_BEFORE_ROOT, causes.size() - 1)), Stream.of(root))
                .map(ErrorText::describe)
                .collect(Collectors.joining("\nCaused by: "));
        List<StackTraceElement> frames = List.of(root.getStackTrace());
        // The top of the stack may be deep in a library, and what is below the method's own class says nothing.
        List<StackTraceElement> own = frames.stream()
                .filter(frame -> method.startsWith(simpleNameOf(frame.getClassName()) + "#"))
                .limit(1)
                .toList();
        return Stream.concat(frames.stream().limit(TOP_FRAMES).takeWhile(frame -> !own.contains(frame)), own.stream())
                .map(frame -> "\n\tat " + frame)
                .collect(Collectors.joining("", chain, ""));
    }

    private static String simpleNameOf(String type) {
        return type.substring(Math.max(type.lastIndexOf('.'), type.lastIndexOf('$')) + 1);
    }

    public static String describe(Throwable failure) {
        return Texts.truncate(Texts.of(failure), MAX_CHARS_EACH);
    }
}
