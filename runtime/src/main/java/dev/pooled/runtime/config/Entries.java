package dev.pooled.runtime.config;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.eclipse.microprofile.config.Config;

/** Looks keys up, and collects what is wrong with their values so that it can be reported at once. */
public final class Entries {

    /** A key that is set, and its value without surrounding blanks. */
    record Entry(String key, String text) {
        @Override
        public String toString() {
            return key + "=" + text.replace("\r", "\\r").replace("\n", "\\n");
        }
    }

    private final Function<String, Optional<String>> source;
    private final List<String> problems = new ArrayList<>();

    public Entries(Function<String, Optional<String>> source) {
        this.source = source;
    }

    public static Entries of(Config config) {
        return new Entries(key -> config.getOptionalValue(key, String.class));
    }

    /** The first of the keys that is set. */
    Optional<Entry> find(List<String> keys) {
        for (String key : keys) {
            Optional<String> text = source.apply(key).map(String::strip).filter(value -> !value.isEmpty());
            if (text.isPresent()) {
                return Optional.of(new Entry(key, text.get()));
            }
        }
        return Optional.empty();
    }

    /** Empty if the value is bad, which is noted. */
    <T> Optional<T> parse(Entry entry, Function<String, T> parser) {
        try {
            return Optional.of(parser.apply(entry.text()));
        } catch (IllegalArgumentException e) {
            problems.add(entry + " is not valid. " + e.getMessage());
            return Optional.empty();
        }
    }

    /** Empty if the key is not set, or if its value is bad, which is noted. */
    public <T> Optional<T> read(String key, Function<String, T> parser) {
        return read(List.of(key), parser);
    }

    public <T> Optional<T> read(List<String> spellings, Function<String, T> parser) {
        return find(spellings).flatMap(entry -> parse(entry, parser));
    }

    void reject(String problem) {
        problems.add(problem);
    }

    public List<String> problems() {
        return problems;
    }

    public static String listing(String heading, Collection<String> items) {
        return items.stream().collect(Collectors.joining("\n  - ", heading + ":\n  - ", ""));
    }
}
