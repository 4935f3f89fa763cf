package dev.pooled.runtime.scheduler;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The lane of each key that is in use. A key's {@code equals} and {@code hashCode} are application code, so submitters look
 * lanes up before they take the lock, and a lane is removed without calling either.
 */
final class Lanes {

    private static final int REMOVED = -1;

    /** A key as the map has it. Its hash code stays the same even if the application changes the key. */
    static final class Entry {

        final TaskKey key;
        private final int hash;
        private volatile boolean removed;

        Entry(TaskKey key) {
            this.key = key;
            this.hash = key.hashCode();
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return this == other || (!removed && other instanceof Entry entry && key.equals(entry.key));
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }

    private final Map<Entry, Lane> byKey = new ConcurrentHashMap<>();

    /** Finds or makes the lane of a key, which then stays until {@link Backlog#release}. */
    Lane acquire(TaskKey key) {

        Entry entry = new Entry(key);
        while (true) {
            Lane lane = byKey.get(entry);
            if (lane == null) {
                Lane made = new Lane(entry, key.limited());
                made.users.set(1);
                if (byKey.putIfAbsent(entry, made) == null) {
                    return made;
                }
            } else if (lane.users.getAndUpdate(users -> users == REMOVED ? users : users + 1) != REMOVED) {
                return lane;
            } else {
                remove(lane);
            }
        }
    }

    void removeIfUnused(Lane lane) {
        if (lane.users.compareAndSet(0, REMOVED)) {
            remove(lane);
        }
    }

    private void remove(Lane lane) {
        Entry entry = requireNonNull(lane.entry);
        entry.removed = true;
        byKey.remove(entry);
    }

    Collection<Lane> all() {
        return byKey.values();
    }
}
