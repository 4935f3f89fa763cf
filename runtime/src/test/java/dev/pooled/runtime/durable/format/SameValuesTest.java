package dev.pooled.runtime.durable.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import com.fasterxml.jackson.databind.util.StdConverter;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Comparator;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TimeZone;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An argument comes back as it was, or its call is refused. */
class SameValuesTest {

    private final Calls calls = Calls.with(mapper -> mapper.setDefaultPropertyInclusion(JsonInclude.Include.NON_EMPTY)
            .registerModule(new SimpleModule()
                    .addSerializer(Token.class, ToStringSerializer.instance)
                    .addDeserializer(Token.class, new JsonDeserializer<>() {
                        @Override
                        public Token deserialize(JsonParser json, DeserializationContext context) throws IOException {
                            return new TextToken(json.getText());
                        }
                    })));

    record Sku(String code) {}

    enum Size {
        SMALL,
        LARGE {}
    }

    /** Only the application's module knows its class. */
    interface Token {}

    record TextToken(String text) implements Token {
        @Override
        public String toString() {
            return text;
        }
    }

    record Priced(Token token, LocalDate day, BigDecimal price) {
        @JsonProperty
        Instant getNow() {
            return Instant.now();
        }
    }

    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    static class Account {
        @JsonProperty(access = JsonProperty.Access.WRITE_ONLY)
        String passWord = "";

        @JsonProperty(access = JsonProperty.Access.READ_ONLY)
        long id;

        @JsonFormat(pattern = "yyyy-MM-dd HH:mm")
        LocalDateTime created;

        List<String> tags;
        Optional<String> note;
        JsonNode extra;
        private String card;

        @JsonProperty
        public String getCard() {
            return "****";
        }

        public void setCard(String card) {
            this.card = card.strip();
        }
    }

    record Card(
            @JsonProperty("no") String number,

            @JsonProperty(access = JsonProperty.Access.WRITE_ONLY)
            String pin,

            Optional<String> note) {}

    static class Exempt {
        String kept;
        transient String cached;

        @JsonIgnore
        String secret;

        private String hidden;

        @JsonIgnore
        public String getHidden() {
            return hidden;
        }
    }

    /** Each field is kept out of JSON in one direction only. */
    @JsonIgnoreProperties(value = "id", allowGetters = true)
    static class OneWay {
        Token token;
        long id = 0;

        @JsonProperty(access = JsonProperty.Access.READ_ONLY)
        long version;

        private String password;

        @JsonIgnore
        public String getPassword() {
            return password;
        }

        @JsonProperty
        public void setPassword(String password) {
            this.password = password;
        }
    }

    @JsonTypeInfo(
            use = JsonTypeInfo.Id.NAME,
            include = JsonTypeInfo.As.EXISTING_PROPERTY,
            property = "type",
            visible = true)
    @JsonSubTypes({
        @JsonSubTypes.Type(value = Paid.class, name = "paid"),
        @JsonSubTypes.Type(value = Sent.class, name = "sent")
    })
    interface Happening {}

    record Paid(int cents) implements Happening {
        @JsonProperty
        public String getType() {
            return "paid";
        }
    }

    record Sent(String type) implements Happening {}

    static class Animal {
        String name = "rex";
    }

    static class Dog extends Animal {}

    record Tags(Set<String> names, Map<Sku, Integer> counts) {
        Tags {
            names = Set.copyOf(names);
            counts = Map.copyOf(counts);
        }
    }

    static class Page extends ArrayList<String> {
        int total = 0;
    }

    static class Masked {
        @JsonSerialize(converter = Mask.class)
        String number = "1234";
    }

    static class Mask extends StdConverter<String, String> {
        @Override
        public String convert(String value) {
            return "****";
        }
    }

    static class Node {
        Node next;
    }

    interface Methods {
        void skus(Map<Sku, List<Sku>> value);

        void oneWay(OneWay value);

        void happenings(List<Happening> value);

        void day(java.sql.Date value);

        void time(Time value);

        void timestamp(Timestamp value);

        void date(Date value);

        void calendar(Calendar value);

        void tree(JsonNode value);

        void priced(Priced value);

        void account(Account value);

        void card(Card value);

        void exempt(Exempt value);

        void animals(List<Animal> value);

        void sorted(SortedSet<String> value);

        void set(Set<String> value);

        void sizes(HashSet<Size> value);

        void tags(Tags value);

        void page(Page value);

        void masked(Masked value);

        void node(Node value);

        void optional(Optional<String> value);

        void pattern(Pattern value);

        void number(double value);

        void text(CharSequence value);

        void bytes(byte[] value);

        void failure(IllegalStateException value);
    }

    private Object copyOf(String method, Object value) {
        return calls.read(Methods.class, method, calls.write(Methods.class, method, value))
                .get(0);
    }

    private static SortedSet<String> reversed() {
        SortedSet<String> set = new TreeSet<>(Comparator.reverseOrder());
        set.addAll(List.of("a", "b", "c"));
        return set;
    }

    static Stream<Arguments> kept() {
        ObjectNode tree = JsonNodeFactory.instance
                .objectNode()
                .put("long", 5L)
                .put("int", 5)
                .put("double", 0.1)
                .putNull("null");
        tree.putArray("decimals")
                .add(DecimalNode.valueOf(new BigDecimal("0.1000000000000000000010")))
                .add(DecimalNode.valueOf(new BigDecimal("19.90")))
                .add(DecimalNode.valueOf(new BigDecimal("1E+30")))
                .add(DecimalNode.valueOf(BigDecimal.TEN));
        Set<String> many = IntStream.range(0, 30).mapToObj(String::valueOf).collect(Collectors.toSet());
        return Stream.of(
                Arguments.of("skus", Map.of(new Sku("A1"), List.of(new Sku("\"\ud800")))),
                Arguments.of("day", java.sql.Date.valueOf("2030-02-28")),
                Arguments.of("day", new java.sql.Date(1_234_567_890_123L)),
                Arguments.of("time", Time.valueOf("23:59:01")),
                Arguments.of("timestamp", Timestamp.from(Instant.parse("2030-02-28T10:00:00.123456789Z"))),
                Arguments.of("date", new Date(-99_999_999_999_999L)),
                Arguments.of(
                        "calendar",
                        GregorianCalendar.from(ZonedDateTime.parse("2030-01-01T23:30-05:00[America/New_York]"))),
                Arguments.of(
                        "calendar",
                        new Calendar.Builder()
                                .setLocale(Locale.US)
                                .setTimeZone(TimeZone.getTimeZone("UTC"))
                                .setInstant(5)
                                .build()),
                Arguments.of("tree", tree),
                Arguments.of("tree", null),
                Arguments.of("tree", NullNode.instance),
                Arguments.of("priced", new Priced(new TextToken("t"), LocalDate.MAX, new BigDecimal("1.10"))),
                Arguments.of("card", new Card("1", "2", null)),
                Arguments.of("card", new Card(null, "", Optional.empty())),
                Arguments.of("tags", new Tags(many, many.stream().collect(Collectors.toMap(Sku::new, String::length)))),
                Arguments.of("happenings", List.of(new Paid(5), new Sent("sent"))),
                Arguments.of("optional", null),
                Arguments.of("optional", Optional.empty()),
                Arguments.of("number", Double.NaN),
                Arguments.of("number", -0.0),
                Arguments.of("bytes", new byte[] {0, -1}));
    }

    @ParameterizedTest
    @MethodSource
    void kept(String method, Object value) {
        Object copy = copyOf(method, value);

        assertThat(copy).isEqualTo(value);
        if (value instanceof JsonNode) {
            assertThat(copy).hasToString(value.toString());
        }
    }

    /** The file has what the first release of the format wrote for these values. It never changes. */
    @Test
    void whatTheSecondFormatWroteIsRead() throws IOException {
        Iterator<Arguments> expected = kept().iterator();
        for (String line : Files.readAllLines(Path.of("src/test/resources/format-2-arguments.jsonl"))) {
            Object[] call = expected.next().get();
            assertThat(calls.read(Methods.class, (String) call[0], line.getBytes(UTF_8)))
                    .containsExactly(call[1]);
        }
    }

    static Stream<Arguments> refused() {
        Page page = new Page();
        page.total = 7;
        Node cycle = new Node();
        cycle.next = cycle;
        return Stream.of(
                Arguments.of("animals", List.of(new Animal(), new Dog()), "value[1] is a " + Dog.class.getName()),
                Arguments.of("date", new Timestamp(5), "would come back as a java.util.Date"),
                Arguments.of("sorted", reversed(), "without its comparator"),
                Arguments.of("page", page, "value.total would come back with another value"),
                Arguments.of("masked", new Masked(), "value.number would come back with another value"),
                Arguments.of("node", cycle, "value.next"),
                Arguments.of("pattern", Pattern.compile("a", Pattern.CASE_INSENSITIVE), "another value"),
                Arguments.of("text", new StringBuilder("a"), "would come back as a java.lang.String"),
                Arguments.of("text", "x".repeat(1 << 20), "larger than 1 MB"),
                Arguments.of("failure", new IllegalStateException("x"), "value"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource
    void refused(String method, Object value, String reason) {
        assertThatThrownBy(() -> calls.write(Methods.class, method, value))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll("A call of " + method + " cannot be stored", reason);
    }

    @Test
    void howAClassIsShownToOthersChangesNothing() {
        Account account = new Account();
        account.passWord = "secret";
        account.id = 7;
        account.created = LocalDateTime.parse("2030-01-01T10:00:59.5");
        account.tags = List.of();
        account.card = " 1234 ";

        assertThat(copyOf("account", account)).usingRecursiveComparison().isEqualTo(account);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFieldThatIsIgnoredInOneDirectionIsKept(boolean needsModule) {
        OneWay value = new OneWay();
        value.token = needsModule ? new TextToken("t") : null;
        value.id = 7;
        value.version = 8;
        value.password = "secret";

        assertThat(copyOf("oneWay", value)).usingRecursiveComparison().isEqualTo(value);
    }

    @Test
    void transientAndIgnoredFieldsAreLeftOut() {
        Exempt value = new Exempt();
        value.kept = "a";
        value.cached = "b";
        value.secret = "c";
        value.hidden = "d";

        assertThat(calls.write(Methods.class, "exempt", value))
                .asString(UTF_8)
                .isEqualTo("{\"mdc\":{},\"context\":{},\"arguments\":{\"value\":{\"kept\":\"a\"}}}");
    }

    @Test
    void aCollectionKeepsItsOrder() {
        assertThat(copyOf("set", reversed())).hasToString("[c, b, a]");
        assertThat(copyOf("sizes", new LinkedHashSet<>(List.of(Size.LARGE, Size.SMALL))))
                .hasToString("[LARGE, SMALL]");
        assertThat(copyOf("sizes", new LinkedHashSet<>(List.of(Size.SMALL, Size.LARGE))))
                .hasToString("[SMALL, LARGE]");
    }

    @Test
    void aDayIsTheSameInAnotherTimeZone() {
        TimeZone own = TimeZone.getDefault();
        try {
            TimeZone.setDefault(TimeZone.getTimeZone("Asia/Tokyo"));
            byte[] data = calls.write(Methods.class, "day", java.sql.Date.valueOf("2030-02-28"));
            TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));

            assertThat(calls.read(Methods.class, "day", data)).hasToString("[2030-02-28]");
        } finally {
            TimeZone.setDefault(own);
        }
    }
}
