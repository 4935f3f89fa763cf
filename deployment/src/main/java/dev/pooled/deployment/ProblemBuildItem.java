package dev.pooled.deployment;

import io.quarkus.builder.item.MultiBuildItem;

/** A mistake that fails the build. The message names the place and the fix. */
public final class ProblemBuildItem extends MultiBuildItem {

    private final String message;

    public ProblemBuildItem(String message) {
        this.message = message;
    }

    String message() {
        return message;
    }
}
