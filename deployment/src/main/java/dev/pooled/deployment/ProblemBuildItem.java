package dev.pooled.deployment;

import dev.pooled.runtime.config.Listing;
import io.quarkus.builder.item.MultiBuildItem;
import java.util.Collection;

/** A mistake that fails the build. The message names the place and the fix. */
public final class ProblemBuildItem extends MultiBuildItem {

    private final String message;

    public ProblemBuildItem(String message) {
        this.message = message;
    }

    static String listing(Collection<String> messages) {
        return Listing.of(
                "The application's use of pools has " + messages.size()
                        + (messages.size() == 1 ? " problem" : " problems"),
                messages);
    }

    String message() {
        return message;
    }
}
