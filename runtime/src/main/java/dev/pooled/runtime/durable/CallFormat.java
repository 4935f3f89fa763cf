package dev.pooled.runtime.durable;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.jsontype.BasicPolymorphicTypeValidator;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.pooled.runtime.context.StoredContext;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One method's calls as JSON: {@code {"mdc": {...}, "context": {...}, "arguments": [...]}}. */
final class CallFormat {

    /** In each row. A replica leaves the rows of later formats alone. */
    static final int VERSION = 1;

    static final int MAX_BYTES = 1 << 20;

    private static final ObjectMapper PLAIN = new ObjectMapper();
    private static final TypeReference<Map<String, String>> TEXTS = new TypeReference<>() {};

    /** What a row says. */
    record Content(StoredContext context, List<@Nullable Object> arguments) {}

    private final String method;
    private final ObjectMapper mapper;
    private final List<ObjectWriter> writers;
    private final List<ObjectReader> readers;

    /** The mapper is one that {@link #adapt} has made. */
    CallFormat(String method, List<Type> parameters, ObjectMapper mapper) {
        this.method = method;
        this.mapper = mapper;
        this.writers = parameters.stream()
                .map(type -> mapper.writerFor(mapper.constructType(type)))
                .toList();
        this.readers = parameters.stream()
                .map(type -> mapper.readerFor(mapper.constructType(type)))
                .toList();
    }

    /** Keeps the application's modules, and undoes those of its settings that would lose data or trust a row's class names. */
    static ObjectMapper adapt(ObjectMapper application) {
        return application
                .copy()
                .registerModule(
                        new SimpleModule("sets in order").addAbstractTypeMapping(Set.class, LinkedHashSet.class))
                .deactivateDefaultTyping()
                .setPolymorphicTypeValidator(
                        BasicPolymorphicTypeValidator.builder().build())
                .setVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
                .setDefaultPropertyInclusion(JsonInclude.Include.ALWAYS)
                .enable(SerializationFeature.WRITE_DATES_WITH_ZONE_ID)
                .disable(
                        SerializationFeature.WRITE_DATES_AS_TIMESTAMPS,
                        SerializationFeature.WRITE_DATES_WITH_CONTEXT_TIME_ZONE,
                        SerializationFeature.WRAP_ROOT_VALUE,
                        SerializationFeature.FAIL_ON_EMPTY_BEANS)
                .disable(
                        DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE,
                        DeserializationFeature.UNWRAP_ROOT_VALUE,
                        DeserializationFeature.FAIL_ON_TRAILING_TOKENS,
                        DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES,
                        DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES,
                        DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
    }

    /** It reads the result back, so that it is the caller who learns of an argument that would not survive. */
    byte[] write(Content call) {
        try {
            byte[] data = toBytes(call);
            List<@Nullable Object> copies = read(data).arguments();
            for (int i = 0; i < copies.size(); i++) {
                requireSameClass(call.arguments().get(i), copies.get(i));
            }
            if (countValues(copies) < countValues(call.arguments())) {
                throw new IOException(
                        "an argument would come back without some of its values. Look for a subclass where its "
                                + "parent is declared, or a property that Jackson writes and does not read.");
            }
            return data;
        } catch (IOException e) {
            throw new IllegalArgumentException("A call of " + method + " cannot be stored: " + e.getMessage(), e);
        }
    }

    /** By the actual classes. The values themselves may differ, as with a getter that reads the clock. */
    private int countValues(List<@Nullable Object> arguments) throws IOException {
        int values = 0;
        try (JsonParser json = PLAIN.createParser(mapper.writeValueAsBytes(arguments))) {
            for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
                values += token.isScalarValue() && token != JsonToken.VALUE_NULL ? 1 : 0;
            }
        }
        return values;
    }

    private byte[] toBytes(Content call) throws IOException {
        ByteArrayOutputStream bytes = new Limited();
        try (JsonGenerator json = PLAIN.createGenerator(bytes)) {
            json.writeStartObject();
            json.writeObjectField("mdc", call.context().mdc());
            json.writeObjectField("context", call.context().carried());
            json.writeArrayFieldStart("arguments");
            // A serializer that passes a nested value to the generator must get the application's modules.
            json.setCodec(mapper);
            for (int i = 0; i < writers.size(); i++) {
                writers.get(i).writeValue(json, call.arguments().get(i));
            }
            json.writeEndArray();
            json.writeEndObject();
        }
        return bytes.toByteArray();
    }

    /** One of the JDK's types, such as a list, may come back as another that does the same. */
    private static void requireSameClass(@Nullable Object argument, @Nullable Object copy) throws IOException {
        if (argument != null
                && copy != null
                && argument.getClass() != copy.getClass()
                && !copy.getClass().getName().startsWith("java.")) {
            throw new IOException("a " + argument.getClass().getName() + " would come back as a "
                    + copy.getClass().getName()
                    + ". Pass the declared type, or give that @JsonTypeInfo(use = NAME) and @JsonSubTypes.");
        }
    }

    Content read(byte[] data) throws IOException {
        Map<String, String> mdc = Map.of();
        Map<String, Map<String, String>> carried = new LinkedHashMap<>();
        List<@Nullable Object> arguments = new ArrayList<>();
        try (JsonParser json = PLAIN.createParser(data)) {
            json.nextToken();
            for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
                json.nextToken();
                switch (field) {
                    case "mdc" -> mdc = json.readValueAs(TEXTS);
                    case "context" -> readCarried(json, carried);
                    case "arguments" -> readArguments(json, arguments);
                    default -> json.skipChildren();
                }
            }
        }
        if (arguments.size() != readers.size()) {
            throw new IOException(
                    "It has " + arguments.size() + " arguments, but the method has " + readers.size() + " parameters");
        }
        return new Content(new StoredContext(mdc, carried), Collections.unmodifiableList(arguments));
    }

    private static void readCarried(JsonParser json, Map<String, Map<String, String>> carried) throws IOException {
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            json.nextToken();
            carried.put(name, json.readValueAs(TEXTS));
        }
    }

    private void readArguments(JsonParser json, List<@Nullable Object> arguments) throws IOException {
        json.setCodec(mapper);
        while (json.nextToken() != JsonToken.END_ARRAY) {
            if (arguments.size() == readers.size()) {
                throw new IOException("It has more arguments than the method's " + readers.size() + " parameters");
            }
            arguments.add(readers.get(arguments.size()).readValue(json));
        }
        json.setCodec(PLAIN);
    }

    /** Refuses a large call before all of it has been written. A generator writes whole buffers only. */
    private final class Limited extends ByteArrayOutputStream {

        @Override
        public synchronized void write(byte[] bytes, int offset, int length) {
            if (count + length > MAX_BYTES) {
                throw new IllegalArgumentException("A call of " + method + " is larger than 1 MB, with its context. "
                        + "Store the content yourself, and pass its id.");
            }
            super.write(bytes, offset, length);
        }
    }
}
