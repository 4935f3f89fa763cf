package dev.pooled.runtime.durable.format;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.pooled.runtime.base.Texts;
import dev.pooled.runtime.context.StoredContext;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes and reads the calls of one method. */
public final class CallFormat {

    /** In each new row. A replica leaves the rows of later formats alone. */
    public static final int VERSION = 2;

    private final String method;
    private final List<ParameterFormat> parameters = new ArrayList<>();
    private final JsonIgnoreProperties.Value dropped;
    private final Mappers mappers;

    /**
     * Prepares the format.
     *
     * @param id the name under which the method's calls are stored
     * @param names those of its parameters, which reflection may not know
     */
    public CallFormat(String id, Method method, List<String> names, Mappers mappers) {
        this.method = id;
        this.mappers = mappers;
        this.dropped = JsonIgnoreProperties.Value.from(method.getAnnotation(JsonIgnoreProperties.class));
        for (Parameter parameter : method.getParameters()) {
            parameters.add(new ParameterFormat(names.get(parameters.size()), parameter));
        }
    }

    /** Each argument is read back and compared, so that it is the caller who learns of one that would not survive. */
    public byte[] write(StoredContext context, List<@Nullable Object> arguments) {
        Map<String, byte[]> written = new LinkedHashMap<>();
        Set<String> withModules = new LinkedHashSet<>();
        try {
            for (int i = 0; i < parameters.size(); i++) {
                ParameterFormat parameter = parameters.get(i);
                Object argument = arguments.get(i);
                if (!parameter.isLeftOut(argument)) {
                    written.put(parameter.name(), write(parameter, argument, withModules));
                }
            }
            return new StoredCall(context, written, withModules).toJson();
        } catch (IOException e) {
            throw new IllegalArgumentException("A call of " + method + " cannot be stored: " + e.getMessage(), e);
        }
    }

    /** The application's modules can change with a deploy, so they are used only for what cannot be stored without them. */
    private byte[] write(ParameterFormat parameter, @Nullable Object argument, Set<String> withModules)
            throws IOException {
        try {
            return parameter.write(argument, mappers.byFields());
        } catch (LimitedOutput.TooLargeException tooLarge) {
            throw tooLarge;
        } catch (IOException byFields) {
            try {
                withModules.add(parameter.name());
                return parameter.write(argument, mappers.withModules());
            } catch (IOException e) {
                e.addSuppressed(byFields);
                throw e;
            }
        }
    }

    /** Takes a row's JSON apart. This runs none of the application's code. */
    public StoredCall parse(byte[] data) {
        try {
            return StoredCall.parse(data);
        } catch (IOException | RuntimeException e) {
            throw new UnreadableCallException(method, "its row is not the JSON of a call. Delete it.", e);
        }
    }

    /** Reads the arguments, in the order of the parameters. */
    public List<@Nullable Object> read(int format, StoredCall call) {
        try {
            return Collections.unmodifiableList(format == 1 ? readByPosition(call) : readByName(call));
        } catch (Throwable failure) {
            // A deserializer or a constructor may throw anything.
            String problem = failure instanceof IOException ? failure.getMessage() : Texts.of(failure);
            throw new UnreadableCallException(method, String.valueOf(problem), failure);
        }
    }

    private List<@Nullable Object> readByName(StoredCall call) throws IOException {
        Set<String> unread = new LinkedHashSet<>(call.arguments().keySet());
        List<@Nullable Object> arguments = new ArrayList<>();
        for (ParameterFormat parameter : parameters) {
            String name = parameter.names().stream()
                    .filter(unread::contains)
                    .findFirst()
                    .orElse(parameter.name());
            unread.remove(name);
            byte[] json = call.arguments().get(name);
            arguments.add(
                    json == null
                            ? parameter.absentValue()
                            : parameter.read(
                                    json,
                                    call.withModules().contains(name) ? mappers.withModules() : mappers.byFields()));
        }
        unread.removeAll(dropped.getIgnored());
        if (!unread.isEmpty() && !dropped.getIgnoreUnknown()) {
            throw new IOException(
                    "it has no parameter for " + String.join(", ", unread)
                            + ". Put @JsonAlias on a parameter that was renamed, or @JsonIgnoreProperties on the method for one that is gone.");
        }
        return arguments;
    }

    private List<@Nullable Object> readByPosition(StoredCall call) throws IOException {
        if (call.arguments().size() != parameters.size()) {
            throw new IOException("it has " + call.arguments().size() + " arguments, but the method has "
                    + parameters.size() + " parameters.");
        }
        ObjectMapper mapper = mappers.ofFirstFormat();
        List<@Nullable Object> arguments = new ArrayList<>();
        for (byte[] json : call.arguments().values()) {
            arguments.add(mapper.readValue(
                    json, mapper.constructType(parameters.get(arguments.size()).type())));
        }
        return arguments;
    }
}
