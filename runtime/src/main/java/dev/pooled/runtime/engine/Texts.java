package dev.pooled.runtime.engine;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** Turns the application's objects into text for reports. */
public final class Texts {

    private Texts() {}

    /** This runs the application's code, which may fail, as a proxy does outside its request. The class's name then stands in. */
    public static String of(@Nullable Object value) {
        try {
            return "" + value;
        } catch (RuntimeException | StackOverflowError e) {
            return requireNonNull(value).getClass().getName();
        }
    }

    public static String truncate(String text, int maxChars) {
        return text.substring(0, Math.min(text.length(), maxChars));
    }
}
