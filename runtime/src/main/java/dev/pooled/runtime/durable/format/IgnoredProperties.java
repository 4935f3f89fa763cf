package dev.pooled.runtime.durable.format;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Member;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Tells which properties a class keeps out of JSON altogether. One that is only hidden from output or closed to input, as a
 * password or a generated id is, still has a value to store.
 */
final class IgnoredProperties {

    private static final Pattern ACCESSOR = Pattern.compile("(get|is|set)(?=\\p{Lu})");

    private IgnoredProperties() {}

    /** The classes are the one that has the property, and its mix-in if any. */
    static boolean includes(Stream<Class<?>> types, Member property) {
        List<Class<?>> all = types.flatMap(type -> Stream.<Class<?>>iterate(
                                type, Objects::nonNull, Class::getSuperclass)
                        .flatMap(each -> Stream.concat(Stream.of(each), Stream.of(each.getInterfaces()))))
                .filter(type -> !ExactJdkTypes.isOfJdk(type))
                .toList();
        String name = nameOf(property);
        List<? extends AnnotatedElement> fields = all.stream()
                .flatMap(type -> Stream.of(type.getDeclaredFields()))
                .filter(field -> nameOf(field).equalsIgnoreCase(name))
                .toList();
        List<? extends AnnotatedElement> members = Stream.<AnnotatedElement>concat(
                        fields.stream(),
                        all.stream()
                                .flatMap(type -> Stream.of(type.getDeclaredMethods()))
                                .filter(method -> nameOf(method).equalsIgnoreCase(name)))
                .toList();
        return fields.stream().anyMatch(IgnoredProperties::isMarked)
                || (members.stream().anyMatch(IgnoredProperties::isMarked)
                        && members.stream().noneMatch(member -> member.isAnnotationPresent(JsonProperty.class)))
                || all.stream()
                        .map(type -> inBothDirections(
                                JsonIgnoreProperties.Value.from(type.getAnnotation(JsonIgnoreProperties.class))))
                        .anyMatch(ignorals -> ignorals.getIgnored().contains(property.getName()));
    }

    static JsonIgnoreProperties.Value inBothDirections(JsonIgnoreProperties.Value ignorals) {
        return ignorals.getAllowGetters() || ignorals.getAllowSetters() ? ignorals.withoutIgnored() : ignorals;
    }

    private static boolean isMarked(AnnotatedElement member) {
        JsonIgnore ignore = member.getAnnotation(JsonIgnore.class);
        return ignore != null && ignore.value();
    }

    private static String nameOf(Member member) {
        Matcher prefix = ACCESSOR.matcher(member.getName());
        return prefix.lookingAt() ? member.getName().substring(prefix.end()) : member.getName();
    }
}
