package dev.pooled.runtime.config;

import io.smallrye.config.EnvConfigSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.spi.ConfigSource;

/** Finds pool names in configuration, and compares them. */
public final class PoolNames {

    private static final Pattern NO_LETTER_OR_DIGIT = Pattern.compile("[^\\p{L}\\p{N}]");

    private static final Pattern PROPERTY = Pattern.compile(
            "(?:%[^.]+\\.)?quarkus\\.pooled\\.(?:\"([^\"]+)\"|([^.\"]+))\\.(?:" + anyKey(Pattern::quote) + ")");
    private static final Pattern VARIABLE =
            Pattern.compile("(?:_[A-Z0-9_]+?_)?QUARKUS_POOLED_+(.+?)_+(?:" + anyKey(PoolNames::asVariable) + ")");

    /**
     * A pool that a key speaks of.
     *
     * @param exact false for an environment variable, which has lost the name's case and punctuation
     */
    public record Mention(String key, String pool, boolean exact) {

        public boolean isOneOf(Collection<String> pools) {
            return exact
                    ? pools.contains(pool)
                    : pools.stream().map(PoolNames::asVariable).anyMatch(asVariable(pool)::equals);
        }
    }

    private PoolNames() {}

    /** Every pool key in every source, whichever config profile it belongs to. Exact ones come first. */
    public static List<Mention> mentionedIn(Config config) {
        List<Mention> mentions = new ArrayList<>();
        for (ConfigSource source : config.getConfigSources()) {
            for (String key : source.getPropertyNames()) {
                (source instanceof EnvConfigSource ? inVariable(key) : inProperty(key)).ifPresent(mentions::add);
            }
        }
        mentions.sort(
                Comparator.comparing((Mention mention) -> !mention.exact()).thenComparing(Mention::key));
        return mentions;
    }

    private static Optional<Mention> inProperty(String key) {
        Matcher match = PROPERTY.matcher(key);
        return match.matches()
                ? Optional.of(new Mention(key, Objects.requireNonNullElse(match.group(1), match.group(2)), true))
                : Optional.empty();
    }

    private static Optional<Mention> inVariable(String key) {
        Matcher match = VARIABLE.matcher(key);
        return match.matches()
                ? Optional.of(
                        new Mention(key, match.group(1).toLowerCase(Locale.ROOT).replace('_', '-'), false))
                : Optional.empty();
    }

    /** Words as people type them differ in case, blanks and punctuation. This is what is left without those. */
    public static String essence(String words) {
        return NO_LETTER_OR_DIGIT.matcher(words.toLowerCase(Locale.ROOT)).replaceAll("");
    }

    /** The sentence that offers the nearest of some names, of which there must be at least one. */
    public static String didYouMean(String name, Collection<String> known) {
        String nearest = Collections.min(
                new TreeSet<>(known), Comparator.comparingInt(other -> distance(essence(name), essence(other))));
        return "Did you mean \"" + nearest + "\"?";
    }

    /** The sentences for a name that no pool has. */
    public static String remedy(String name, Collection<String> known) {
        return didYouMean(name, known) + " To declare a new pool, set " + Keys.of(name, "max-size")
                + " in application.properties.";
    }

    private static int distance(String from, String to) {
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 1; i <= from.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= to.length(); j++) {
                int replaced = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[to.length()];
    }

    private static String asVariable(String name) {
        return name.toUpperCase(Locale.ROOT).replaceAll("[^A-Z0-9]", "_");
    }

    private static String anyKey(UnaryOperator<String> spelling) {
        return Keys.settings().map(spelling).collect(Collectors.joining("|"));
    }
}
