package dev.pooled.runtime.durable.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.pooled.runtime.context.StoredContext;
import java.io.IOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * A row's JSON, taken apart but with its arguments still unread, since reading them runs the application's code. In format 2
 * it is {@code {"mdc": {...}, "context": {...}, "arguments": {"name": ...}, "modules": ["name"]}}.
 *
 * @param arguments the JSON of each by its parameter's name or, in format 1, by its position
 * @param withModules the arguments that were written with the application's Jackson modules
 */
public record StoredCall(StoredContext context, Map<String, byte[]> arguments, Set<String> withModules) {

    private static final ObjectMapper PLAIN = new ObjectMapper();
    private static final ObjectReader TEXTS = PLAIN.readerFor(new TypeReference<Map<String, String>>() {});
    private static final ObjectReader CARRIED =
            PLAIN.readerFor(new TypeReference<Map<String, Map<String, String>>>() {});
    private static final ObjectReader NAMES = PLAIN.readerFor(new TypeReference<Set<String>>() {});

    byte[] toJson() throws IOException {
        LimitedOutput bytes = new LimitedOutput();
        try (JsonGenerator json = PLAIN.createGenerator(bytes)) {
            json.writeStartObject();
            json.writeObjectField("mdc", context.mdc());
            json.writeObjectField("context", context.carried());
            json.writeObjectFieldStart("arguments");
            for (Map.Entry<String, byte[]> argument : arguments.entrySet()) {
                json.writeFieldName(argument.getKey());
                json.writeRawValue(new String(argument.getValue(), UTF_8));
            }
            json.writeEndObject();
            if (!withModules.isEmpty()) {
                json.writeObjectField("modules", withModules);
            }
            json.writeEndObject();
        }
        return bytes.toByteArray();
    }

    static StoredCall parse(byte[] data) throws IOException {
        Map<String, String> mdc = Map.of();
        Map<String, Map<String, String>> carried = Map.of();
        Map<String, byte[]> arguments = null;
        Set<String> withModules = Set.of();
        try (JsonParser json = PLAIN.createParser(data)) {
            json.nextToken();
            for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
                json.nextToken();
                switch (field) {
                    case "mdc" -> mdc = TEXTS.readValue(json);
                    case "context" -> carried = CARRIED.readValue(json);
                    case "arguments" -> arguments = sliceArguments(json, data);
                    case "modules" -> withModules = NAMES.readValue(json);
                    default -> json.skipChildren();
                }
            }
        }
        if (arguments == null) {
            throw new IOException("The row has no arguments");
        }
        return new StoredCall(new StoredContext(Map.copyOf(mdc), Map.copyOf(carried)), arguments, withModules);
    }

    /** For listings, in which a row that is not the JSON of a call has no arguments and no context. */
    public static StoredCall parseIfPossible(byte[] data) {
        try {
            return parse(data);
        } catch (IOException | RuntimeException unreadable) {
            return new StoredCall(new StoredContext(Map.of(), Map.of()), Map.of(), Set.of());
        }
    }

    /** A JSON object. If there is a name for each argument of format 1, these stand in for the positions. */
    public String argumentsAsJson(List<String> names) {
        Iterator<String> keys = (names.size() == arguments.size() ? names : arguments.keySet()).iterator();
        ObjectNode json = PLAIN.createObjectNode();
        arguments.values().forEach(value -> json.putRawValue(keys.next(), new RawValue(new String(value, UTF_8))));
        return json.toString();
    }

    private static Map<String, byte[]> sliceArguments(JsonParser json, byte[] data) throws IOException {
        if (!json.currentToken().isStructStart()) {
            throw new IOException("The row's arguments are " + json.getText());
        }
        Map<String, byte[]> arguments = new LinkedHashMap<>();
        while (!json.nextValue().isStructEnd()) {
            String name = Objects.requireNonNullElse(json.currentName(), String.valueOf(arguments.size()));
            int start = (int) json.currentTokenLocation().getByteOffset();
            json.skipChildren().finishToken();
            int end = (int) json.currentLocation().getByteOffset();
            arguments.put(name, Arrays.copyOfRange(data, start, end));
        }
        return arguments;
    }
}
