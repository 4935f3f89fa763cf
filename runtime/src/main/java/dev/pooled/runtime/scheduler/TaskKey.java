package dev.pooled.runtime.scheduler;

import org.jspecify.annotations.Nullable;

/**
 * What puts a task in a {@link Lane} with others.
 *
 * @param limited whether the {@code per-key} settings apply, as they do to all but the items of a fan-out with no key
 */
public record TaskKey(@Nullable Object value, boolean limited) {

    /** The key of an application's. */
    public static TaskKey of(@Nullable Object value) {
        if (value != null && value.getClass().isArray()) {
            throw new IllegalArgumentException(
                    "An array cannot be a key, because two arrays are never equal. Use a List, a record or a String.");
        }
        return new TaskKey(value, true);
    }

    /** Leaves the value out, so that it does not end up in logs. */
    @Override
    public String toString() {
        return "a key";
    }
}
