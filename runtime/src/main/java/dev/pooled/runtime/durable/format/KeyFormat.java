package dev.pooled.runtime.durable.format;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import dev.pooled.runtime.invoke.DurableCatalog;
import java.lang.reflect.Field;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns keys into the hashes that rows have. A hash is of escaped JSON, which tells null from "null", and keeps apart strings
 * that a collation or UTF-8 would merge.
 */
public final class KeyFormat {

    private static final ObjectMapper PLAIN = new ObjectMapper().enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);

    /** Half of SHA-256, which is still far beyond any accident. */
    private static final int HASH_BYTES = 16;

    private final Mappers mappers;

    public KeyFormat(Mappers mappers) {
        this.mappers = mappers;
    }

    /**
     * The same for keys whose JSON is.
     *
     * @throws IllegalArgumentException unless it is a string, a number, a UUID, an enum or a record of these
     */
    public String hashOf(@Nullable Object key) {
        ArgumentMapper mapper = mappers.byFields();
        try {
            requireKey(key, mapper);
            return hash(mapper.writerFor(Object.class).writeValueAsBytes(key));
        } catch (JsonProcessingException | IllegalAccessException e) {
            throw new IllegalArgumentException(
                    "The key of a durable task cannot be written as JSON: " + e.getMessage(), e);
        }
    }

    private static void requireKey(@Nullable Object key, ArgumentMapper mapper) throws IllegalAccessException {
        if (key instanceof Record) {
            for (Field component : mapper.storedFieldsOf(key.getClass())) {
                requireKey(component.get(key), mapper);
            }
        } else if (key != null && !(key instanceof Enum) && !DurableCatalog.KEY_TYPES.contains(key.getClass())) {
            throw new IllegalArgumentException(
                    "A " + key.getClass().getName()
                            + " cannot be the key of a durable task. Use a string, a number, a UUID, an enum or a record of these.");
        }
    }

    /**
     * The same for calls that are duplicates.
     *
     * @param keyHash that of null for a method with no key
     * @param context what the carriers that separate calls have captured
     */
    public static String duplicateHashOf(String method, String keyHash, Map<String, Map<String, String>> context) {
        try {
            return hash(PLAIN.writeValueAsBytes(List.of(method, keyHash, context)));
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(
                    "The context of a call of " + method + " cannot be stored: " + e.getMessage(), e);
        }
    }

    private static String hash(byte[] json) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(json), 0, HASH_BYTES);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
