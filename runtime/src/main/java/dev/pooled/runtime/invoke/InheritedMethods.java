package dev.pooled.runtime.invoke;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The methods that are pooled in one class, but not in the superclass that declares them. ArC cannot bind an interceptor
 * to such a method alone. So the build gives the class the binding {@code @Pooled(MARK)}, and lists the methods here.
 *
 * @param pools the pool of each method, by {@link #keyOf}
 */
public record InheritedMethods(Map<String, String> pools) {

    /** Stands in for a pool's name. No key can spell it. */
    public static final String MARK = "\"inherited\"";

    public static String keyOf(String beanClass, String method, List<String> parameterTypes) {
        return beanClass + "#" + method + parameterTypes;
    }

    /** The pool of a method in the class of an instance, which is a subclass that ArC has made. */
    Optional<String> poolOf(Class<?> type, Method method) {
        List<String> parameterTypes =
                Stream.of(method.getParameterTypes()).map(Class::getName).toList();
        return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                .flatMap(each -> Stream.ofNullable(pools.get(keyOf(each.getName(), method.getName(), parameterTypes))))
                .findFirst();
    }
}
