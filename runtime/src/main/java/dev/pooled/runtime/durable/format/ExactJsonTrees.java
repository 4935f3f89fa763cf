package dev.pooled.runtime.durable.format;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.deser.std.StdDeserializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.ser.std.StdSerializer;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Brings each number in a {@code JsonNode} back as the class of node that it was. The spelling tells them apart, and is
 * still JSON: {@code 5} is an int, {@code 5e0} a long, {@code 5.0} a double and {@code 5.0e+0} a decimal.
 */
final class ExactJsonTrees extends SimpleModule {

    private static final long serialVersionUID = 1L;

    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final String LONG = "e0";

    ExactJsonTrees() {
        super("exact JSON trees");
        addSerializer(JsonNode.class, new StdSerializer<>(JsonNode.class) {
            @Override
            public void serialize(JsonNode node, JsonGenerator json, SerializerProvider provider) throws IOException {
                write(node, json, provider);
            }
        });
        readAs(JsonNode.class, NODES.nullNode());
        readAs(ObjectNode.class, null);
        readAs(ArrayNode.class, null);
    }

    private <T extends JsonNode> void readAs(Class<T> type, @Nullable T ofNull) {
        addDeserializer(type, new StdDeserializer<T>(type) {
            @Override
            public T deserialize(JsonParser json, DeserializationContext context) throws IOException {
                return type.cast(read(json));
            }

            @Override
            public @Nullable T getNullValue(DeserializationContext context) {
                return ofNull;
            }

            @Override
            public @Nullable Object getAbsentValue(DeserializationContext context) {
                return null;
            }
        });
    }

    private static void write(JsonNode node, JsonGenerator json, SerializerProvider provider) throws IOException {
        if (node.isObject()) {
            json.writeStartObject();
            for (Map.Entry<String, JsonNode> property : node.properties()) {
                json.writeFieldName(property.getKey());
                write(property.getValue(), json, provider);
            }
            json.writeEndObject();
        } else if (node.isArray()) {
            json.writeStartArray();
            for (JsonNode element : node) {
                write(element, json, provider);
            }
            json.writeEndArray();
        } else if (node.isLong() && node.canConvertToInt()) {
            json.writeNumber(node.longValue() + LONG);
        } else if (node.isBigDecimal()) {
            String text = node.decimalValue().toString();
            json.writeNumber(text.contains("E") ? text.replace('E', 'e') : text + "e+0");
        } else {
            node.serialize(json, provider);
        }
    }

    private static JsonNode read(JsonParser json) throws IOException {
        if (json.hasToken(JsonToken.START_ARRAY)) {
            ArrayNode array = NODES.arrayNode();
            while (json.nextToken() != JsonToken.END_ARRAY) {
                array.add(read(json));
            }
            return array;
        }
        if (json.hasToken(JsonToken.START_OBJECT)) {
            ObjectNode object = NODES.objectNode();
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                json.nextToken();
                object.set(name, read(json));
            }
            return object;
        }
        return json.hasToken(JsonToken.VALUE_NUMBER_FLOAT) ? numberOf(json.getText()) : scalarOf(json);
    }

    private static JsonNode numberOf(String text) {
        if (text.endsWith(LONG)) {
            return LongNode.valueOf(new BigDecimal(text).longValueExact());
        }
        return text.contains("e")
                ? DecimalNode.valueOf(new BigDecimal(text))
                : DoubleNode.valueOf(Double.parseDouble(text));
    }

    private static JsonNode scalarOf(JsonParser json) throws IOException {
        return switch (json.currentToken()) {
            case VALUE_NULL -> NODES.nullNode();
            case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(json.getBooleanValue());
            case VALUE_NUMBER_INT ->
                switch (json.getNumberType()) {
                    case INT -> NODES.numberNode(json.getIntValue());
                    case LONG -> NODES.numberNode(json.getLongValue());
                    default -> NODES.numberNode(json.getBigIntegerValue());
                };
            default -> NODES.textNode(json.getText());
        };
    }
}
