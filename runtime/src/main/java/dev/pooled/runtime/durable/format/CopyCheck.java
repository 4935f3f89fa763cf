package dev.pooled.runtime.durable.format;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.URL;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Compares an argument with the copy that has been read back from its JSON. It goes by fields, because the application's
 * {@code equals} may be missing or look only at an id.
 */
final class CopyCheck {

    /** Where two values differ. The path grows as the comparison returns. */
    private record Difference(String path, String problem) {

        @Nullable
        static Difference within(String step, @Nullable Difference inner) {
            return inner == null ? null : new Difference(step + inner.path, inner.problem);
        }
    }

    private static final Difference OTHER_VALUE = new Difference(
            "", "would come back with another value. Pass a record of plain values, or make the field transient.");

    private final ArgumentMapper mapper;

    /** The objects that are being compared, which may refer to one another. */
    private final IdentityHashMap<Object, Object> open = new IdentityHashMap<>();

    CopyCheck(ArgumentMapper mapper) {
        this.mapper = mapper;
    }

    void requireSame(String parameter, @Nullable Object argument, @Nullable Object copy) throws IOException {
        Difference difference = compare(argument, copy);
        if (difference != null) {
            throw new IOException(parameter + difference.path() + " " + difference.problem());
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private @Nullable Difference compare(@Nullable Object original, @Nullable Object copy) throws IOException {
        if (original == copy) {
            return null;
        }
        if (original == null || copy == null) {
            return OTHER_VALUE;
        }
        Collection<?> elements = elementsOf(original);
        Collection<?> copiedElements = elementsOf(copy);
        if (elements != null && copiedElements != null) {
            return compareContainers(original, copy, elements, copiedElements);
        }
        if (original.getClass() != copy.getClass()) {
            return new Difference(
                    "",
                    "is a " + original.getClass().getName() + ", and would come back as a "
                            + copy.getClass().getName()
                            + ". Pass the declared type, or give that @JsonTypeInfo(use = NAME) and @JsonSubTypes.");
        }
        // These are documents, whose fields are only their makers' way to hold them.
        if (original instanceof JsonNode || original.getClass().getName().startsWith("io.vertx.core.json.")) {
            return original.toString().equals(copy.toString()) && original.equals(copy) ? null : OTHER_VALUE;
        }
        return hasStateOfJdk(original.getClass()) && !Objects.deepEquals(valueOf(original), valueOf(copy))
                ? OTHER_VALUE
                : compareFields(original, copy);
    }

    /** Null unless it is a container, which may come back as another implementation. */
    private static @Nullable Collection<?> elementsOf(Object value) {
        if (value instanceof Collection<?> collection) {
            return collection;
        } else if (value instanceof Map<?, ?> map) {
            return map.entrySet();
        } else if (value instanceof Map.Entry<?, ?> entry) {
            return Arrays.asList(entry.getKey(), entry.getValue());
        } else if (value instanceof Optional<?> optional) {
            return optional.stream().toList();
        } else if (value instanceof AtomicReference<?> reference) {
            return Collections.singleton(reference.get());
        }
        return value instanceof Object[] array ? Arrays.asList(array) : null;
    }

    private @Nullable Difference compareContainers(
            Object original, Object copy, Collection<?> elements, Collection<?> copied) throws IOException {
        if (isSorted(copy) && !Objects.equals(orderOf(original), orderOf(copy))) {
            return new Difference("", "would come back without its comparator. Declare it as a Set, a Map or a List.");
        }
        Difference difference = compareInOrder(elements, copied);
        if (original.getClass() != copy.getClass()) {
            return difference;
        }
        // A constructor has copied it, as with Set.copyOf, into a class whose order is a matter of chance.
        if (difference != null && (copy instanceof Set || copy instanceof Map) && !hasOrder(copy)) {
            difference = compareInOrder(sortedByJson(elements), sortedByJson(copied));
        }
        return difference != null || copy instanceof Object[] ? difference : compareFields(original, copy);
    }

    static boolean isSorted(@Nullable Object container) {
        return container instanceof SortedSet || container instanceof SortedMap || container instanceof PriorityQueue;
    }

    private static boolean hasOrder(Object container) {
        return isSorted(container) || container instanceof LinkedHashSet || container instanceof LinkedHashMap;
    }

    /** The class of its comparator, if it has one. */
    private static @Nullable Class<?> orderOf(Object container) {
        Comparator<?> comparator = null;
        if (container instanceof SortedSet<?> set) {
            comparator = set.comparator();
        } else if (container instanceof SortedMap<?, ?> map) {
            comparator = map.comparator();
        } else if (container instanceof PriorityQueue<?> queue) {
            comparator = queue.comparator();
        }
        return comparator == null || comparator.equals(Comparator.naturalOrder()) ? null : comparator.getClass();
    }

    private List<?> sortedByJson(Collection<?> elements) throws IOException {
        List<Map.Entry<String, @Nullable Object>> byJson = new ArrayList<>();
        for (Object element : elements) {
            Object key = element instanceof Map.Entry<?, ?> entry ? entry.getKey() : element;
            byJson.add(
                    new AbstractMap.SimpleEntry<>(mapper.writerFor(Object.class).writeValueAsString(key), element));
        }
        return byJson.stream()
                .sorted(Map.Entry.comparingByKey())
                .map(Map.Entry::getValue)
                .toList();
    }

    private @Nullable Difference compareInOrder(Collection<?> elements, Collection<?> copied) throws IOException {
        if (elements.size() != copied.size()) {
            return new Difference(
                    "", "has " + elements.size() + " elements, and would come back with " + copied.size() + ".");
        }
        Iterator<?> copies = copied.iterator();
        int index = 0;
        for (Object element : elements) {
            Difference difference = compare(element, copies.next());
            if (difference != null) {
                return Difference.within("[" + index + "]", difference);
            }
            index++;
        }
        return null;
    }

    /** Whether it is or extends a class whose fields cannot be read, and so has to be compared as a whole. */
    private static boolean hasStateOfJdk(Class<?> type) {
        Class<?> ofJdk = type;
        while (!ofJdk.isArray() && !ExactJdkTypes.isOfJdk(ofJdk)) {
            ofJdk = ofJdk.getSuperclass();
        }
        return ofJdk != Object.class && ofJdk != Record.class && ofJdk != Number.class;
    }

    /** What to compare instead, for a class whose {@code equals} goes by identity or asks the network. */
    private static Object valueOf(Object value) {
        if (value instanceof Pattern pattern) {
            return List.of(pattern.pattern(), pattern.flags());
        }
        boolean byText = value instanceof AtomicInteger
                || value instanceof AtomicLong
                || value instanceof AtomicBoolean
                || value instanceof CharSequence
                || value instanceof URL;
        return byText ? value.toString() : value;
    }

    private @Nullable Difference compareFields(Object original, Object copy) throws IOException {
        if (original.getClass().isArray()
                || ExactJdkTypes.isOfJdk(original.getClass())
                || open.putIfAbsent(original, copy) != null) {
            return null;
        }
        try {
            for (Field field : mapper.storedFieldsOf(original.getClass())) {
                Difference difference = compare(field.get(original), field.get(copy));
                if (difference != null) {
                    return Difference.within("." + field.getName(), difference);
                }
            }
            return null;
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        } finally {
            open.remove(original);
        }
    }
}
