package dev.pooled.runtime.base;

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

    /** Keeps text from outside from beginning a line of the log, or from steering a terminal. */
    public static String forLog(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", "?");
    }

    public static String truncate(String text, int maxChars) {
        return text.substring(0, Math.min(text.length(), maxChars));
    }
}
