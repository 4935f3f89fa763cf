package dev.pooled.runtime.config;

import io.quarkus.runtime.configuration.DurationConverter;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Parses values as people type them. Each parser throws an {@link IllegalArgumentException} that says what is allowed. */
public final class Values {

    private static final Pattern SIZE = Pattern.compile("(\\d+)|(\\d+(?:\\.\\d+)?)\\s*[cC]");
    private static final Set<String> YES = Set.of("true", "yes", "on", "1");
    private static final Set<String> NO = Set.of("false", "no", "off", "0");

    private static final Set<String> OFF = Set.of("off", "none", "false");

    private Values() {}

    /** Reads {@code caller-runs}, {@code CALLER_RUNS} and {@code CallerRunsPolicy} alike. */
    public static <E extends Enum<E>> E choice(String text, Class<E> type) {
        String typed = PoolNames.essence(text).replaceFirst("policy$", "");
        return Arrays.stream(type.getEnumConstants())
                .filter(choice -> PoolNames.essence(choice.name()).equals(typed))
                .findFirst()
                .orElseThrow(() -> allowed(Arrays.stream(type.getEnumConstants())
                        .map(Values::spelling)
                        .collect(Collectors.joining(", "))));
    }

    public static String spelling(Enum<?> choice) {
        return choice.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    static boolean flag(String text) {
        String word = text.toLowerCase(Locale.ROOT);
        if (!YES.contains(word) && !NO.contains(word)) {
            throw allowed("true, false");
        }
        return YES.contains(word);
    }

    static int size(String text, int processors, int min, int max) {
        Matcher match = SIZE.matcher(text);
        double size = !match.matches()
                ? -1
                : match.group(1) != null
                        ? Double.parseDouble(text)
                        : Math.ceil(Double.parseDouble(match.group(2)) * processors);
        if (size < min || size > max) {
            throw allowed(String.format(
                    Locale.ROOT, "a whole number from %d to %d, or a multiple of the processors such as 4C", min, max));
        }
        return (int) size;
    }

    static double share(String text) {
        double share = text.matches("\\d*\\.?\\d+") ? Double.parseDouble(text) : -1;
        if (share <= 0 || share > 1) {
            throw allowed("a number above 0 and up to 1, such as 0.8");
        }
        return share;
    }

    static Duration duration(String text) {
        return duration(text, false, "a duration of zero or more, such as 60, 60s or PT1M");
    }

    static Duration positiveDuration(String text) {
        return duration(text, true, "a duration above zero, such as 60, 60s or PT1M");
    }

    /** Zero stands for none. A zero that was typed is refused, because it could as well mean at once. */
    static Duration timeout(String text) {
        return isOff(text)
                ? Duration.ZERO
                : duration(text, true, "none, or a duration above zero such as 60, 60s or PT1M");
    }

    static Duration interval(String text) {
        return isOff(text) ? Duration.ZERO : duration(text, false, "off, or a duration such as 60, 60s or PT1M");
    }

    /** YAML turns {@code off} into {@code false}. */
    public static boolean isOff(String text) {
        return OFF.contains(text.toLowerCase(Locale.ROOT));
    }

    private static Duration duration(String text, boolean positive, String allowed) {
        Duration duration;
        try {
            duration = DurationConverter.parseDuration(text);
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw allowed(allowed);
        }
        if (duration.isNegative() || (positive && duration.isZero())) {
            throw allowed(allowed);
        }
        return duration;
    }

    private static IllegalArgumentException allowed(String values) {
        return new IllegalArgumentException("Allowed: " + values + ".");
    }
}
