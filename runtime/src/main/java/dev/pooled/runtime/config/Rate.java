package dev.pooled.runtime.config;

import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.microprofile.config.spi.Converter;

/**
 * A limit on starts.
 *
 * @param intervalNanos the time between two starts, or 0 for no limit
 */
public record Rate(long intervalNanos) {

    public static final Rate NONE = new Rate(0);

    private static final Pattern FORM = Pattern.compile(
            "(\\d*\\.?\\d+)\\s*/\\s*(\\d*\\.?\\d+)?\\s*(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?)",
            Pattern.CASE_INSENSITIVE);

    /** About three years, which keeps the sums of times far from overflowing. */
    private static final double LONGEST_INTERVAL = 1e17;

    /** Reads {@code 20/s}, {@code 20 / S} and {@code 1200/min} alike. */
    public record FromText() implements Converter<Rate> {

        @Override
        public Rate convert(String text) {
            if (Converters.isOff(text)) {
                return NONE;
            }
            Matcher match = FORM.matcher(text);
            double interval = match.matches()
                    ? unitOf(match.group(3)).toNanos(1)
                            * Double.parseDouble(Objects.requireNonNullElse(match.group(2), "1"))
                            / Double.parseDouble(match.group(1))
                    : 0;
            if (!(interval > 0 && interval <= LONGEST_INTERVAL)) {
                throw new IllegalArgumentException(
                        "Allowed: none, or a number above zero for some seconds, minutes, hours or days, such as 20/s, 600/m, 100/h, 1000/d or 5/3s.");
            }
            return new Rate((long) Math.ceil(interval));
        }

        private static TimeUnit unitOf(String word) {
            return switch (Character.toLowerCase(word.charAt(0))) {
                case 's' -> TimeUnit.SECONDS;
                case 'm' -> TimeUnit.MINUTES;
                case 'h' -> TimeUnit.HOURS;
                default -> TimeUnit.DAYS;
            };
        }
    }
}
