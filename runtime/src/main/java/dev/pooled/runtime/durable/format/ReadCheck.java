package dev.pooled.runtime.durable.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.type.CollectionType;
import dev.pooled.runtime.base.Texts;
import java.io.IOException;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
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

    /**
     * A scalar.
     *
     * @param name that of the field or map entry that it is in
     * @param content its text, so that a number may become a string
     * @param position where it is in the sorted collections around it, which would put a list in another order
     */
    private record Value(String name, Object content, String position) {}

    private final ArgumentMapper mapper;
    private final Type type;

    ReadCheck(ArgumentMapper mapper, Type type) {
        this.mapper = mapper;
        this.type = type;
    }

    void requireAllKept(String parameter, byte[] stored, byte[] again) throws IOException {
        List<Value> read = valuesReadFrom(stored);
        Map<Value, Integer> written = new HashMap<>();
        valuesReadFrom(again).forEach(value -> written.merge(value, 1, Integer::sum));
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
                        + " would be changed, moved or lost when it is read. Give it a type that can hold it.");
            }
        }
    }

    private List<Value> valuesReadFrom(byte[] json) throws IOException {
        List<Value> values = new ArrayList<>();
        try (JsonParser parser = new Recorder(JSON.createParser(json), values)) {
            mapper.readerFor(type).readValue(parser);
        }
        return values;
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

    /** Lets the recorder see that a set is sorted. Jackson tells a parser what it is filling, except for strings. */
    static final class SortedSets extends BeanDeserializerModifier {

        private static final long serialVersionUID = 1L;

        @Override
        public JsonDeserializer<?> modifyCollectionDeserializer(
                DeserializationConfig config,
                CollectionType type,
                BeanDescription bean,
                JsonDeserializer<?> deserializer) {
            return type.isTypeOrSubTypeOf(SortedSet.class) ? new Marking(deserializer) : deserializer;
        }
    }

    private static final class Marking extends DelegatingDeserializer {

        private static final long serialVersionUID = 1L;

        Marking(JsonDeserializer<?> deserializer) {
            super(deserializer);
        }

        @Override
        protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> deserializer) {
            return new Marking(deserializer);
        }

        @Override
        public Object deserialize(JsonParser json, DeserializationContext context) throws IOException {
            json.assignCurrentValue(Collections.emptySortedSet());
            return super.deserialize(json, context);
        }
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
                values.add(new Value(enclosingName(), contentOf(token), position()));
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
                case VALUE_NUMBER_FLOAT -> {
                    BigDecimal number = new BigDecimal(getText()).stripTrailingZeros();
                    yield Math.abs(number.scale()) < MAX_SHOWN_CHARS ? number.toPlainString() : number.toString();
                }
                default -> getText();
            };
        }

        private String position() {
            StringBuilder position = new StringBuilder();
            for (JsonStreamContext context = getParsingContext(); context != null; context = context.getParent()) {
                if (CopyCheck.isSorted(context.getCurrentValue())) {
                    position.append(context.getCurrentIndex()).append('/');
                }
            }
            return position.toString();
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
