package dev.pooled.runtime.durable.format;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import com.fasterxml.jackson.module.paramnames.ParameterNamesModule;
import dev.pooled.runtime.context.StoredContext;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Writes and reads calls of the test's methods, as a build with some Jackson settings would. */
record Calls(Mappers mappers) {

    static final StoredContext NO_CONTEXT = new StoredContext(Map.of(), Map.of());

    static Calls with(UnaryOperator<ObjectMapper> settings) {
        ObjectMapper mapper = settings.apply(new ObjectMapper()
                .registerModules(new JavaTimeModule(), new Jdk8Module(), new ParameterNamesModule())
                .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES));
        return new Calls(new Mappers(() -> mapper));
    }

    CallFormat formatOf(Class<?> type, String name) {
        Method method = Stream.of(type.getDeclaredMethods())
                .filter(each -> each.getName().equals(name))
                .findFirst()
                .orElseThrow();
        return new CallFormat(
                name,
                method,
                Stream.of(method.getParameters()).map(Parameter::getName).toList(),
                mappers);
    }

    byte[] write(Class<?> type, String method, Object... arguments) {
        return formatOf(type, method).write(NO_CONTEXT, Arrays.asList(arguments));
    }

    List<Object> read(Class<?> type, String method, byte[] data) {
        CallFormat format = formatOf(type, method);
        return format.read(CallFormat.VERSION, format.parse(data));
    }
}
