package dev.pooled.runtime.durable.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import dev.pooled.runtime.engine.Texts;
import java.io.IOException;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds a stored value that a changed build has altered in reading it. Each string, number, boolean and null of the stored
 * JSON must be there when the object that was read is written again, unless an annotation drops it on purpose. Fields may
 * have been added, renamed or put in another order.
 */
final class ReadCheck {

    private static final JsonFactory JSON = new JsonFactory();
    private static final int MAX_SHOWN_CHARS = 100;

    private enum Literal {
        NULL
    }

    /** A scalar, with the name of the field or map entry that it is in. */
    private record Value(String name, Object content) {}

    private final ArgumentMapper mapper;
    private final Type type;

    ReadCheck(ArgumentMapper mapper, Type type) {
        this.mapper = mapper;
        this.type = type;
    }

    void requireAllKept(String parameter, byte[] stored, byte[] again) throws IOException {
        List<Value> read = new ArrayList<>();
        try (JsonParser json = new Recorder(JSON.createParser(stored), read)) {
            mapper.readerFor(type).readValue(json);
        }
        Map<Value, Integer> written = new HashMap<>();
        valuesOf(again).forEach(value -> written.merge(value, 1, Integer::sum));
        List<Value> unmatched =
                read.stream().filter(value -> !take(written, value)).toList();

        Map<Object, Integer> underAnyName = new HashMap<>();
        written.forEach((value, count) -> underAnyName.merge(value.content(), count, Integer::sum));
        for (Value value : unmatched) {
            boolean renamed = mapper.isFormerName(value.name()) && take(underAnyName, value.content());
            if (!renamed && !(value.content() instanceof String text && mapper.isFormerName(text))) {
                throw new IOException("the value "
                        + Texts.truncate(Texts.of(value.content()), MAX_SHOWN_CHARS)
                        + " of " + (value.name().isEmpty() ? "" : value.name() + " in ") + parameter
                        + " would be changed or lost when it is read. Give it a type that can hold it.");
            }
        }
    }

    private static <T> boolean take(Map<T, Integer> counts, T value) {
        return counts.getOrDefault(value, 0) > 0 && counts.merge(value, -1, Integer::sum) >= 0;
    }

    @SuppressWarnings("StatementWithEmptyBody")
    private static List<Value> valuesOf(byte[] json) throws IOException {
        List<Value> values = new ArrayList<>();
        try (JsonParser parser = new Recorder(JSON.createParser(json), values)) {
            while (parser.nextToken() != null) {
                // The recorder notes each token.
            }
        }
        return values;
    }

    /** Notes the values that a deserializer takes, and not those that it skips. */
    private static final class Recorder extends JsonParserDelegate {

        private final List<Value> values;
        private int beforeCurrent;

        Recorder(JsonParser parser, List<Value> values) {
            super(parser);
            this.values = values;
        }

        @Override
        public @Nullable JsonToken nextToken() throws IOException {
            JsonToken token = delegate.nextToken();
            beforeCurrent = values.size();
            if (token == JsonToken.FIELD_NAME && isStructuredKey(currentName())) {
                values.addAll(valuesOf(currentName().getBytes(UTF_8)));
            } else if (token != null && token.isScalarValue()) {
                values.add(new Value(enclosingName(), contentOf(token)));
            }
            return token;
        }

        @Override
        public JsonParser skipChildren() throws IOException {
            values.subList(beforeCurrent, values.size()).clear();
            return super.skipChildren();
        }

        private Object contentOf(JsonToken token) throws IOException {
            return switch (token) {
                case VALUE_NULL -> Literal.NULL;
                case VALUE_STRING -> getText();
                case VALUE_TRUE, VALUE_FALSE -> getBooleanValue();
                default -> new BigDecimal(getText()).stripTrailingZeros();
            };
        }

        private String enclosingName() {
            JsonStreamContext context = getParsingContext();
            while (context.inArray()) {
                context = context.getParent();
            }
            return context.inRoot() || isStructuredKey(context.getCurrentName()) ? "" : context.getCurrentName();
        }

        /** The values in such a key are compared one by one, since its record may have gained a field. */
        private static boolean isStructuredKey(String name) {
            if (!name.startsWith("{\"")) {
                return false;
            }
            try (JsonParser json = JSON.createParser(name)) {
                json.nextToken();
                return json.skipChildren().nextToken() == null;
            } catch (IOException textThatLooksLikeJson) {
                return false;
            }
        }
    }
}
