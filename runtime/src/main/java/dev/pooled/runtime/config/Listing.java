package dev.pooled.runtime.config;

import java.util.Collection;
import java.util.stream.Collectors;

/** Several problems as one message. */
public final class Listing {

    private Listing() {}

    public static String of(String heading, Collection<String> items) {
        return items.stream().collect(Collectors.joining("\n  - ", heading + ":\n  - ", ""));
    }
}
