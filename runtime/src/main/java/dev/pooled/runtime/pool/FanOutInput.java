package dev.pooled.runtime.pool;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.ConcurrentModificationException;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** The values of a fan-out, which one thread at a time reads after the call has returned. */
final class FanOutInput<T> {

    private final Iterable<? extends T> source;
    private final boolean isCollection;

    /** How many more values a collection had when the call was made. */
    private long expected;

    private @Nullable Iterator<? extends T> iterator;

    /** A collection's iterator is made at once, so that it notices what the caller changes afterwards. */
    FanOutInput(Iterable<? extends T> source) {
        this.source = requireNonNull(source);
        this.isCollection = source instanceof Collection;
        if (source instanceof Collection<? extends T> collection) {
            expected = collection.size();
            iterator = collection.iterator();
        }
    }

    private Iterator<? extends T> iterator() {
        if (iterator == null) {
            iterator = source.iterator();
        }
        return iterator;
    }

    /** Most iterators just end when their collection has been emptied. */
    boolean hasNext() {
        boolean hasNext = iterator().hasNext();
        if (!hasNext && expected > 0) {
            throw changed(null);
        }
        return hasNext;
    }

    T next() {
        try {
            T value = iterator().next();
            expected--;
            return value;
        } catch (ConcurrentModificationException e) {
            throw changed(e);
        }
    }

    /** Any other input than a collection may block until it has more, which must not hold up the item that has just been read. */
    boolean isKnownToHaveEnded() {
        return isCollection && !hasNext();
    }

    private static ConcurrentModificationException changed(@Nullable Throwable cause) {
        return new ConcurrentModificationException(
                "The input of map or forEach was changed before it had all been read. Pass a copy, or wait for the future first.",
                cause);
    }
}
