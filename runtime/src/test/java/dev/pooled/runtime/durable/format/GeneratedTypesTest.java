package dev.pooled.runtime.durable.format;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Calendar;
import java.util.Collection;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Generates classes, records and values of them, and compares each copy by a description that the product has no part in. */
class GeneratedTypesTest {

    private static final long SEED = 20_270_102;
    private static final int TYPES = 300;

    /** Java source: a type, and what makes a random value of it. One that is plain must never be refused. */
    private record Shape(String type, Supplier<String> value, boolean plain) {}

    private final Random random = new Random(SEED);
    private final StringBuilder declarations = new StringBuilder();
    private int classes;

    @TempDir
    Path folder;

    private <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private Shape scalar() {
        Supplier<String> millis = () -> random.nextLong(-4_000_000_000_000L, 4_000_000_000_000L) + "L";
        Supplier<String> instant =
                () -> "Instant.ofEpochMilli(" + millis.get() + ").plusNanos(" + random.nextInt(999_999) + ")";
        Supplier<String> decimal =
                () -> "BigDecimal.valueOf(" + random.nextLong() + "L, " + random.nextInt(-30, 30) + ")";
        Supplier<String> zone = () -> '"' + oneOf(List.of("America/New_York", "Asia/Kolkata", "UTC")) + '"';
        return oneOf(List.of(
                new Shape(
                        "String",
                        () -> '"' + oneOf(List.of("", " ", "null", "1", "\\ud800", "é\\n\\0", "{\\\"a\\\":1}")) + '"',
                        true),
                new Shape("Long", () -> random.nextLong() + "L", true),
                new Shape("Integer", () -> "(" + random.nextInt() + ")", true),
                new Shape("Character", () -> "(char) " + random.nextInt(0x10000), true),
                new Shape("Double", () -> "Double.longBitsToDouble(" + random.nextLong() + "L)", true),
                new Shape("Float", () -> "Float.intBitsToFloat(" + random.nextInt() + ")", true),
                new Shape("BigDecimal", decimal, true),
                new Shape("UUID", () -> "new UUID(1, " + random.nextLong() + "L)", true),
                new Shape("DayOfWeek", () -> "DayOfWeek.of(" + random.nextInt(1, 8) + ")", true),
                new Shape("Instant", instant, true),
                new Shape("Duration", () -> "Duration.ofNanos(" + random.nextLong() + "L)", true),
                new Shape("ZonedDateTime", () -> instant.get() + ".atZone(ZoneId.of(" + zone.get() + "))", true),
                new Shape("OffsetDateTime", () -> instant.get() + ".atOffset(ZoneOffset.ofHours(-3))", true),
                new Shape("Date", () -> "new Date(" + millis.get() + ")", true),
                new Shape("Date", () -> "new java.sql.Timestamp(" + millis.get() + ")", false),
                new Shape("java.sql.Timestamp", () -> "java.sql.Timestamp.from(" + instant.get() + ")", true),
                new Shape("java.sql.Date", () -> "new java.sql.Date(" + millis.get() + ")", true),
                new Shape(
                        "Calendar",
                        () -> "GregorianCalendar.from(" + instant.get() + ".atZone(ZoneId.of(" + zone.get() + ")))",
                        true),
                new Shape("Number", () -> oneOf(List.of("1", "1L", "1.5f", "1.5")), false),
                new Shape("JsonNode", () -> "new DecimalNode(" + decimal.get() + ")", true),
                new Shape(
                        "JsonNode",
                        () -> oneOf(List.of("new FloatNode(0.1f)", "new ShortNode((short) 1)", "new LongNode(1)")),
                        false)));
    }

    private Shape shape(int depth) {
        if (depth == 0) {
            return scalar();
        }
        Shape inner = shape(random.nextInt(depth));
        Shape other = shape(random.nextInt(depth));
        String of = "<" + inner.type() + ">";
        Supplier<String> list = () -> "Arrays." + of + "asList("
                + Stream.generate(inner.value()).limit(random.nextInt(4)).collect(Collectors.joining(", ")) + ")";
        String entry = "<" + inner.type() + ", " + other.type() + ">";
        return switch (random.nextInt(8)) {
            case 0 -> new Shape("List" + of, list, inner.plain());
            case 1 -> new Shape("Set" + of, () -> "new LinkedHashSet" + of + "(" + list.get() + ")", inner.plain());
            case 2 -> new Shape("Optional" + of, () -> "Optional." + of + "ofNullable(" + orNull(inner) + ")", false);
            case 3 ->
                new Shape(
                        "Map" + entry,
                        () -> "Map." + entry + "of(" + inner.value().get() + ", "
                                + other.value().get() + ")",
                        false);
            case 4, 5 -> recordOf(inner, other);
            default -> classOf(inner, other);
        };
    }

    private String orNull(Shape shape) {
        return random.nextInt(5) == 0 ? "null" : shape.value().get();
    }

    private String annotation() {
        return oneOf(List.of(
                "",
                "",
                "@JsonProperty(access = JsonProperty.Access.WRITE_ONLY) ",
                "@JsonProperty(access = JsonProperty.Access.READ_ONLY) ",
                "@JsonInclude(JsonInclude.Include.NON_DEFAULT) ",
                "@JsonProperty(\"named" + random.nextInt(1_000_000) + "\") "));
    }

    private Shape recordOf(Shape first, Shape second) {
        String name = "R" + classes++;
        declarations.append("record %s(%s%s a, %s%s b) {}\n"
                .formatted(name, annotation(), first.type(), annotation(), second.type()));
        return new Shape(
                name,
                () -> "new " + name + "(" + orNull(first) + ", " + orNull(second) + ")",
                first.plain() && second.plain());
    }

    /** Its getter hides a field, its setter drops one, and its {@code equals} says yes to all. */
    private Shape classOf(Shape first, Shape second) {
        String name = "C" + classes++;
        declarations.append("""
                static class %1$s { %2$s private %3$s a; %4$s private %5$s b;
                    %1$s with(%3$s a, %5$s b) { this.a = a; this.b = b; return this; }
                    public %3$s getA() { return null; } public void setB(%5$s b) {}
                    public boolean equals(Object other) { return true; } public int hashCode() { return 0; } }
                static class Sub%1$s extends %1$s {}
                """.formatted(name, annotation(), first.type(), annotation(), second.type()));
        boolean subclass = random.nextInt(5) == 0;
        return new Shape(
                name,
                () -> "new " + (subclass ? "Sub" : "") + name + "().with(" + orNull(first) + ", " + orNull(second)
                        + ")",
                first.plain() && second.plain() && !subclass);
    }

    private static String describe(Object value) {
        if (value instanceof Collection<?> elements) {
            return elements.stream().map(GeneratedTypesTest::describe).toList().toString();
        } else if (value instanceof Map<?, ?> map) {
            return describe(map.keySet()) + describe(map.values());
        } else if (value instanceof Optional<?> optional) {
            return "Optional" + describe(optional.stream().toList());
        } else if (value instanceof Calendar calendar) {
            return calendar.toInstant() + calendar.getTimeZone().getID() + calendar.getFirstDayOfWeek();
        } else if (value != null && value.getClass().getName().startsWith("Generated")) {
            Class<?> type = value.getClass();
            Class<?> declaring = type.getSimpleName().startsWith("Sub") ? type.getSuperclass() : type;
            return type
                    + describe(Stream.of(declaring.getDeclaredFields())
                            .map(field -> read(field, value))
                            .toList());
        }
        return value == null
                ? "null"
                : value.getClass() + " " + value + (value instanceof Date date ? date.getTime() : "");
    }

    private static Object read(Field field, Object owner) {
        try {
            field.setAccessible(true);
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
    }

    private void compile(List<Shape> shapes) throws IOException {
        for (int i = 0; i < shapes.size(); i++) {
            Shape shape = shapes.get(i);
            declarations.append("void take%1$d(%2$s value) {} public static %2$s make%1$d() { return %3$s; }\n"
                    .formatted(i, shape.type(), shape.value().get()));
        }
        Path source = Files.writeString(folder.resolve("Generated.java"), """
                import com.fasterxml.jackson.annotation.*; import com.fasterxml.jackson.databind.*;
                import com.fasterxml.jackson.databind.node.*; import java.math.*; import java.time.*; import java.util.*;
                public class Generated { %s }""".formatted(declarations));
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-parameters", "-proc:none", "-encoding", "UTF-8", source.toString()))
                .isZero();
    }

    @Test
    void eachComesBackEqualOrIsRefused() throws Exception {
        List<Shape> shapes =
                Stream.generate(() -> shape(random.nextInt(5))).limit(TYPES).toList();
        compile(shapes);
        Calls writer = Calls.with(mapper -> mapper);
        Calls reader =
                Calls.with(mapper -> mapper.setPropertyNamingStrategy(PropertyNamingStrategies.UPPER_CAMEL_CASE));
        int refused = 0;
        try (URLClassLoader loader = new URLClassLoader(
                new URL[] {folder.toUri().toURL()}, getClass().getClassLoader())) {
            Class<?> generated = loader.loadClass("Generated");
            for (int i = 0; i < TYPES; i++) {
                Object value = generated.getMethod("make" + i).invoke(null);
                try {
                    byte[] data = writer.write(generated, "take" + i, value);
                    assertThat(describe(reader.read(generated, "take" + i, data).get(0)))
                            .isEqualTo(describe(value));
                } catch (IllegalArgumentException refusal) {
                    assertThat(shapes.get(i).plain())
                            .as("%s for %s", refusal, describe(value))
                            .isFalse();
                    refused++;
                }
            }
        }
        assertThat(refused).isBetween(TYPES / 20, TYPES / 2);
    }
}
