package dev.pooled.runtime.durable.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A call is written by one build and read by another. Each method stands for its own build. */
class ChangedBuildTest {

    private final Calls calls = Calls.with(mapper -> mapper);

    enum Level {
        LOW,
        HIGH
    }

    enum Fewer {
        LOW
    }

    enum Lenient {
        LOW,
        UNKNOWN;

        @JsonCreator
        static Lenient of(String name) {
            return name.equals("LOW") ? LOW : UNKNOWN;
        }
    }

    enum Renamed {
        @JsonAlias("HIGH")
        URGENT
    }

    record Refund(String orderId, BigDecimal amount) {}

    record WithMore(String orderId, BigDecimal amount, String note, int count, boolean urgent) {}

    record WithOtherName(String order, BigDecimal amount) {}

    record WithAlias(@JsonAlias("orderId") String order, BigDecimal amount) {}

    record WithNarrowAlias(
            String orderId, @JsonAlias("amount") long sum) {}

    @JsonIgnoreProperties("orderId")
    record WithLess(BigDecimal amount) {}

    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    @JsonIgnoreProperties(value = "orderId", allowGetters = true)
    record ShownAsText(
            String orderId,
            @JsonSerialize(using = ToStringSerializer.class) BigDecimal amount) {}

    record WithLong(String orderId, long amount) {}

    record WithFloat(String orderId, float amount, String note) {}

    record WithTrim(String orderId, BigDecimal amount) {
        WithTrim {
            orderId = orderId.toLowerCase(Locale.ROOT);
        }
    }

    interface Builds {
        void refund(Refund value);

        void withMore(WithMore value);

        void withOtherName(WithOtherName value);

        void withAlias(WithAlias value);

        void withNarrowAlias(WithNarrowAlias value);

        void withLess(WithLess value);

        void withLong(WithLong value);

        void withFloat(WithFloat value);

        void withTrim(WithTrim value);

        void byRefund(Map<Refund, Integer> value);

        void byWithMore(Map<WithMore, Integer> value);

        void byWithLong(Map<WithLong, Integer> value);

        void level(Level value);

        void fewer(Fewer value);

        void lenient(Lenient value);

        void renamed(Renamed value);

        void boxed(Integer value);

        void primitive(int value);

        void small(byte value);

        void wide(BigDecimal value);

        void list(List<String> value);

        void sorted(SortedSet<String> value);

        void shownAsText(ShownAsText value);

        void set(Set<String> value);

        void dateTime(LocalDateTime value);

        void date(LocalDate value);

        void transfer(String from, String to);

        void swapped(String to, String from);

        void longer(String from, String to, long fee, String note);

        void shorter(String from);

        @JsonIgnoreProperties("to")
        void shorterOnPurpose(String from);

        void otherName(String source, String to);

        void aliased(@JsonAlias("from") String source, String to);
    }

    private static final BigDecimal AMOUNT = new BigDecimal("19.990000001");
    private static final Refund REFUND = new Refund("A-17", AMOUNT);

    private static Arguments change(String before, Object value, String after, Object expected) {
        return Arguments.of(
                before, before.equals("transfer") ? new Object[] {"a", "b"} : new Object[] {value}, after, expected);
    }

    static Stream<Arguments> runs() {
        return Stream.of(
                change("refund", REFUND, "withMore", List.of(new WithMore("A-17", AMOUNT, null, 0, false))),
                change("refund", REFUND, "withAlias", List.of(new WithAlias("A-17", AMOUNT))),
                change("refund", REFUND, "withLess", List.of(new WithLess(AMOUNT))),
                change(
                        "byRefund",
                        Map.of(REFUND, 1),
                        "byWithMore",
                        List.of(Map.of(new WithMore("A-17", AMOUNT, null, 0, false), 1))),
                change("refund", REFUND, "shownAsText", List.of(new ShownAsText("A-17", AMOUNT))),
                change("level", Level.HIGH, "renamed", List.of(Renamed.URGENT)),
                change("boxed", 1200, "wide", List.of(new BigDecimal(1200))),
                change("transfer", null, "swapped", List.of("b", "a")),
                change("transfer", null, "longer", Arrays.asList("a", "b", 0L, null)),
                change("transfer", null, "shorterOnPurpose", List.of("a")),
                change("transfer", null, "aliased", List.of("a", "b")));
    }

    @ParameterizedTest(name = "{0} as {2}")
    @MethodSource
    void runs(String before, Object[] arguments, String after, List<Object> expected) {
        assertThat(calls.read(Builds.class, after, calls.write(Builds.class, before, arguments)))
                .isEqualTo(expected);
    }

    static Stream<Arguments> fails() {
        return Stream.of(
                change("refund", REFUND, "withOtherName", "no field for value.orderId"),
                change("refund", REFUND, "withLong", "19.990000001 of amount in value"),
                change("refund", REFUND, "withFloat", "19.990000001 of amount in value"),
                change("refund", REFUND, "withNarrowAlias", "19.990000001 of amount in value"),
                change("refund", REFUND, "withTrim", "A-17 of orderId"),
                change("byRefund", Map.of(REFUND, 1), "byWithLong", "19.990000001 of amount"),
                change("level", Level.HIGH, "fewer", "HIGH"),
                change("level", Level.HIGH, "lenient", "HIGH"),
                change("boxed", null, "primitive", "NULL of value"),
                change("boxed", 200, "small", "of value"),
                change("boxed", 1, "level", "value does not fit"),
                change("list", List.of("a", "a"), "set", "a of value"),
                change("dateTime", LocalDateTime.parse("2030-01-01T10:00"), "date", "2030-01-01T10:00"),
                change("list", List.of("z", "a"), "sorted", "z of value"),
                change("transfer", null, "shorter", "no parameter for to"),
                change("transfer", null, "otherName", "no parameter for from"));
    }

    @ParameterizedTest(name = "{0} as {2}")
    @MethodSource
    void fails(String before, Object[] arguments, String after, String named) {
        byte[] data = calls.write(Builds.class, before, arguments);

        assertThatThrownBy(() -> calls.read(Builds.class, after, data))
                .isInstanceOf(UnreadableCallException.class)
                .hasMessageContainingAll("no longer fits " + after, named);
    }

    @Test
    void theApplicationsJacksonSettingsChangeNothing() {
        Calls other = Calls.with(mapper -> mapper.setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                .enable(DeserializationFeature.UNWRAP_ROOT_VALUE)
                .addMixIn(Refund.class, WithLess.class)
                .registerModule(new SimpleModule().addDeserializer(String.class, new JsonDeserializer<>() {
                    @Override
                    public String deserialize(JsonParser json, DeserializationContext context) {
                        return "changed";
                    }
                })));
        byte[] data = calls.write(Builds.class, "refund", REFUND);

        assertThat(other.write(Builds.class, "refund", REFUND)).isEqualTo(data);
        assertThat(other.read(Builds.class, "refund", data)).containsExactly(REFUND);
    }

    @Test
    void theFirstFormatIsReadByPositionWithTheApplicationsSettings() {
        CallFormat format = Calls.with(mapper -> mapper.setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE))
                .formatOf(Builds.class, "refund");
        String row = "{\"arguments\":[{\"order_id\":\"A-17\",\"amount\":19.990000001,\"gone\":1}]}";

        assertThat(format.read(1, format.parse(row.getBytes(UTF_8)))).containsExactly(REFUND);
    }
}
