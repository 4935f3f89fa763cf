package dev.pooled.runtime.config;

import dev.pooled.PoolLimits;
import dev.pooled.RejectionPolicy;
import io.quarkus.runtime.configuration.DurationConverter;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.eclipse.microprofile.config.spi.Converter;
import org.jspecify.annotations.Nullable;

/**
 * Reads values as people type them. A converter that refuses a value says what is allowed. For an optional key that
 * is not set, SmallRye passes an empty string and expects null.
 */
public final class Converters {

    private static final Pattern SIZE = Pattern.compile("(\\d+)|(\\d+(?:\\.\\d+)?)\\s*[cC]");
    private static final Set<String> YES = Set.of("true", "yes", "on", "1");
    private static final Set<String> NO = Set.of("false", "no", "off", "0");
    private static final Set<String> OFF = Set.of("off", "none", "false");
    private static final int FIRST_JAVA_WITH_VIRTUAL_THREADS = 21;

    private Converters() {}

    /** A number of threads that may be zero. */
    public record CoreSize() implements Converter<Integer> {
        @Override
        public @Nullable Integer convert(String text) {
            return size(text, 0, PoolLimits.MAX_VIRTUAL_THREADS);
        }
    }

    /** A number of threads. */
    public record MaxSize() implements Converter<Integer> {
        @Override
        public @Nullable Integer convert(String text) {
            return size(text, 1, PoolLimits.MAX_VIRTUAL_THREADS);
        }
    }

    /** A number of places in a queue. */
    public record Capacity() implements Converter<Integer> {
        @Override
        public @Nullable Integer convert(String text) {
            return size(text, 0, PoolLimits.MAX_QUEUE_CAPACITY);
        }
    }

    /** A number from 1 up. */
    public record Count() implements Converter<Integer> {
        @Override
        public @Nullable Integer convert(String text) {
            return size(text, 1, Integer.MAX_VALUE);
        }
    }

    /** Unlike SmallRye's own, it does not take a misspelt word for false. */
    public record Flag() implements Converter<Boolean> {
        @Override
        public Boolean convert(String text) {
            if (!isOn(text) && !NO.contains(text.toLowerCase(Locale.ROOT))) {
                throw allowed("true, false");
            }
            return isOn(text);
        }
    }

    /** A part of a whole. */
    public record Share() implements Converter<Double> {
        @Override
        public Double convert(String text) {
            double share = text.matches("\\d*\\.?\\d+") ? Double.parseDouble(text) : -1;
            if (share <= 0 || share > 1) {
                throw allowed("a number above 0 and up to 1, such as 0.8");
            }
            return share;
        }
    }

    /** A duration that may be zero. */
    public record Time() implements Converter<Duration> {
        @Override
        public @Nullable Duration convert(String text) {
            return text.isEmpty() ? null : duration(text, false, "a duration of zero or more, such as 60, 60s or PT1M");
        }
    }

    /** A duration above zero. */
    public record PositiveTime() implements Converter<Duration> {
        @Override
        public Duration convert(String text) {
            return duration(text, true, "a duration above zero, such as 60, 60s or PT1M");
        }
    }

    /** Zero stands for none. A zero that was typed is refused, because it could as well mean at once. */
    public record Timeout() implements Converter<Duration> {
        @Override
        public Duration convert(String text) {
            return isOff(text)
                    ? Duration.ZERO
                    : duration(text, true, "none, or a duration above zero such as 60, 60s or PT1M");
        }
    }

    /** Zero stands for off. */
    public record Interval() implements Converter<Duration> {
        @Override
        public @Nullable Duration convert(String text) {
            if (text.isEmpty()) {
                return null;
            }
            return isOff(text) ? Duration.ZERO : duration(text, false, "off, or a duration such as 60, 60s or PT1M");
        }
    }

    /** A rejection policy. */
    public record Policy() implements Converter<RejectionPolicy> {
        @Override
        public RejectionPolicy convert(String text) {
            return choice(text, RejectionPolicy.class);
        }
    }

    /** An order of growth. */
    public record GrowthOrder() implements Converter<PooledConfig.Growth> {
        @Override
        public PooledConfig.Growth convert(String text) {
            return choice(text, PooledConfig.Growth.class);
        }
    }

    /** A kind of thread that this Java has. */
    public record ThreadKind() implements Converter<PooledConfig.Threads> {
        @Override
        public PooledConfig.Threads convert(String text) {
            PooledConfig.Threads threads = choice(text, PooledConfig.Threads.class);
            if (threads == PooledConfig.Threads.VIRTUAL && !hasVirtualThreads()) {
                throw allowed("platform. Virtual threads need Java 21 or later, and this is Java "
                        + Runtime.version().feature());
            }
            return threads;
        }
    }

    /** Reads {@code caller-runs}, {@code CALLER_RUNS} and {@code CallerRunsPolicy} alike. */
    public static <E extends Enum<E>> E choice(String text, Class<E> type) {
        String typed = PoolNames.essence(text);
        for (E choice : type.getEnumConstants()) {
            String name = spelling(choice).replace("-", "");
            if (typed.equals(name) || typed.equals(name + "policy")) {
                return choice;
            }
        }
        throw allowed(
                Arrays.stream(type.getEnumConstants()).map(Converters::spelling).collect(Collectors.joining(", ")));
    }

    public static String spelling(Enum<?> choice) {
        return choice.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    static boolean hasVirtualThreads() {
        return Runtime.version().feature() >= FIRST_JAVA_WITH_VIRTUAL_THREADS;
    }

    static boolean isOn(String text) {
        return YES.contains(text.toLowerCase(Locale.ROOT));
    }

    /** YAML turns {@code off} into {@code false}. */
    public static boolean isOff(String text) {
        return OFF.contains(text.toLowerCase(Locale.ROOT));
    }

    /** NaN if the text is no size. */
    public static double sizeOf(String text) {
        Matcher match = SIZE.matcher(text);
        if (!match.matches()) {
            return Double.NaN;
        }
        return match.group(1) != null
                ? Double.parseDouble(text)
                : Math.ceil(Double.parseDouble(match.group(2))
                        * Runtime.getRuntime().availableProcessors());
    }

    private static @Nullable Integer size(String text, int min, int max) {
        if (text.isEmpty()) {
            return null;
        }
        double size = sizeOf(text);
        if (size >= min && size <= max) {
            return (int) size;
        }
        String upTo = max == PoolLimits.MAX_VIRTUAL_THREADS
                ? PoolLimits.MAX_PLATFORM_THREADS + " (" + max + " for virtual threads)"
                : String.valueOf(max);
        throw allowed("a whole number from " + min + " to " + upTo + ", or a multiple of the processors such as 4C");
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
