package dev.pooled.runtime.invoke;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What the build knows of pooled methods, and their interceptor bindings do not say. Methods go by {@link #idOf}.
 *
 * @param inheritedPools the methods that are pooled in one class, but not in the superclass that declares them. ArC cannot
 *     bind an interceptor to such a method alone, so the build gives the class the binding {@code @Pooled(INHERITED)}
 * @param keyPositions which parameter is the key, as the method or one that it overrides says
 */
public record MethodCatalog(Map<String, String> inheritedPools, Map<String, Integer> keyPositions) {

    /** Stands in for a pool's name. No key can spell it. */
    public static final String INHERITED = "\"inherited\"";

    public static final int NO_KEY = -1;

    public static String idOf(String type, String method, List<String> parameterTypes) {
        return type + "#" + method + parameterTypes;
    }

    public static String idOf(Class<?> type, Method method) {
        return idOf(type.getName(), method.getName(), parameterTypesOf(method));
    }

    static List<String> parameterTypesOf(Method method) {
        return Stream.of(method.getParameterTypes()).map(Class::getName).toList();
    }

    /** The pool of a method in the class of an instance, which is a subclass that ArC has made. */
    Optional<String> poolOf(Class<?> type, Method method) {
        return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                .flatMap(each -> Stream.ofNullable(inheritedPools.get(idOf(each, method))))
                .findFirst();
    }

    int keyPositionOf(Method method) {
        return keyPositions.getOrDefault(idOf(method.getDeclaringClass(), method), NO_KEY);
    }
}
