package dev.pooled.runtime.durable.format;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import dev.pooled.runtime.base.Texts;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes and reads the arguments of one parameter. Both throw rather than let a value change. */
record ParameterFormat(String name, Parameter parameter) {

    /** JSON's null stands for an empty one of these. */
    static final Set<Class<?>> OPTIONALS =
            Set.of(Optional.class, OptionalInt.class, OptionalLong.class, OptionalDouble.class, AtomicReference.class);

    private static final int MAX_MESSAGE_CHARS = 1_000;

    Type type() {
        return parameter.getParameterizedType();
    }

    /** Its name, and then those that it had in earlier builds. */
    List<String> names() {
        JsonAlias aliases = parameter.getAnnotation(JsonAlias.class);
        return aliases == null
                ? List.of(name)
                : Stream.concat(Stream.of(name), Stream.of(aliases.value())).toList();
    }

    /** Whether the argument can be stored only by its absence, since JSON's null would come back as something else. */
    boolean isLeftOut(@Nullable Object argument) {
        return argument == null
                && (OPTIONALS.contains(parameter.getType()) || JsonNode.class.isAssignableFrom(parameter.getType()));
    }

    /** Null, zero or false. */
    @Nullable
    Object absentValue() {
        return Array.get(Array.newInstance(parameter.getType(), 1), 0);
    }

    byte[] write(@Nullable Object argument, ArgumentMapper mapper) throws IOException {
        try {
            LimitedOutput output = new LimitedOutput();
            mapper.writerFor(type()).writeValue(output, argument);
            byte[] json = output.toByteArray();
            Object copy = mapper.readerFor(type()).readValue(json);
            new CopyCheck(mapper).requireSame(name, argument, copy);
            requireUnchanged(json, copy, mapper);
            return json;
        } catch (JsonProcessingException e) {
            throw new IOException(describe(e) + " Pass a record of plain values instead.", e);
        } catch (RuntimeException | StackOverflowError e) {
            throw new IOException(name + " cannot be written as JSON and read back: " + Texts.of(e), e);
        }
    }

    @Nullable
    Object read(byte[] json, ArgumentMapper mapper) throws IOException {
        try {
            Object value = mapper.readerFor(type()).readValue(json);
            requireUnchanged(json, value, mapper);
            return value;
        } catch (UnrecognizedPropertyException e) {
            throw new IOException(
                    "it has no field for " + pathOf(e)
                            + ". Put @JsonAlias on a field that was renamed, or @JsonIgnoreProperties on the class for one that is gone.",
                    e);
        } catch (JsonProcessingException e) {
            throw new IOException(describe(e), e);
        }
    }

    /** Jackson narrows, rounds and merges values to make them fit, which shows when the result is written again. */
    private void requireUnchanged(byte[] json, @Nullable Object value, ArgumentMapper mapper) throws IOException {
        byte[] again = mapper.writerFor(type()).writeValueAsBytes(value);
        if (!Arrays.equals(json, again)) {
            new ReadCheck(mapper, type()).requireAllKept(name, json, again);
        }
    }

    private String describe(JsonProcessingException failure) {
        return pathOf(failure) + " does not fit its type ("
                + Texts.truncate(failure.getOriginalMessage(), MAX_MESSAGE_CHARS) + ").";
    }

    private String pathOf(JsonProcessingException failure) {
        StringBuilder path = new StringBuilder(name);
        if (failure instanceof JsonMappingException mapping) {
            mapping.getPath()
                    .forEach(step -> path.append(
                            step.getFieldName() == null ? "[" + step.getIndex() + "]" : "." + step.getFieldName()));
        }
        return Texts.truncate(path.toString(), MAX_MESSAGE_CHARS);
    }
}
