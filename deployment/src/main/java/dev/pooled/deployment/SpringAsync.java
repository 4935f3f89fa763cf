package dev.pooled.deployment;

import dev.pooled.runtime.config.PoolNames;
import io.smallrye.common.expression.Expression;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationTarget;
import org.jboss.jandex.AnnotationValue;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;

/** Reads Spring's {@code @Async} as Spring does. */
final class SpringAsync {

    private static final DotName ALIAS_FOR = DotName.createSimple("org.springframework.core.annotation.AliasFor");

    /** The names of Spring's own default executor bean. */
    private static final Set<String> DEFAULT_EXECUTORS = Set.of("taskExecutor", "applicationTaskExecutor");

    private final IndexView index;
    private final Set<String> pools;

    /** {@code @Async}, and the annotations that are composed of it at any depth. Nearest first. */
    private final List<DotName> annotations = new ArrayList<>(List.of(Annotations.ASYNC));

    SpringAsync(IndexView index, Set<String> pools) {
        this.index = index;
        this.pools = pools;
        for (int i = 0; i < annotations.size(); i++) {
            index.getAnnotations(annotations.get(i)).stream()
                    .map(AnnotationInstance::target)
                    .filter(target -> target.kind() == AnnotationTarget.Kind.CLASS
                            && target.asClass().isAnnotation())
                    .map(target -> target.asClass().name())
                    .filter(composed -> !annotations.contains(composed))
                    .forEachOrdered(annotations::add);
        }
    }

    Stream<AnnotationInstance> uses() {
        return annotations.stream()
                .flatMap(name -> index.getAnnotations(name).stream())
                .filter(use -> use.target().kind() == AnnotationTarget.Kind.CLASS
                        || use.target().kind() == AnnotationTarget.Kind.METHOD);
    }

    /** The {@code @Async} that a method or class has, itself or by way of a composed annotation. */
    Optional<AnnotationInstance> asyncOn(AnnotationTarget target) {
        return annotations.stream()
                .flatMap(name -> Stream.ofNullable(target.declaredAnnotation(name)))
                .findFirst()
                .map(found -> found.name().equals(Annotations.ASYNC) ? found : asyncBehind(found));
    }

    private AnnotationInstance asyncBehind(AnnotationInstance composed) {
        ClassInfo type = index.getClassByName(composed.name());
        return type.methods().stream()
                .filter(this::isAliasForExecutor)
                .flatMap(attribute -> Stream.ofNullable(composed.valueWithDefault(index, attribute.name())))
                .findFirst()
                .map(executor -> AnnotationInstance.builder(Annotations.ASYNC)
                        .value(executor.asString())
                        .build())
                .orElseGet(() -> asyncOn(type).orElseThrow());
    }

    private boolean isAliasForExecutor(MethodInfo attribute) {
        AnnotationInstance alias = attribute.declaredAnnotation(ALIAS_FOR);
        AnnotationValue aliased = alias == null ? null : alias.value("annotation");
        return aliased != null
                && annotations.contains(aliased.asClass().name())
                && attribute.returnType().name().equals(DotName.STRING_NAME);
    }

    /** The pool of the executor's name, or else of that name without its suffix. */
    String poolOf(AnnotationInstance async) {
        String executor = withPlaceholdersResolved(Annotations.valueOf(async));
        if (pools.contains(executor)) {
            return executor;
        }
        if (DEFAULT_EXECUTORS.contains(executor)) {
            return "";
        }
        List<String> shortened = Stream.of("Executor", "TaskExecutor")
                .map(suffix -> executor.replaceFirst("(?<=.)" + suffix + "$", ""))
                .toList();
        // Bean names are in camel case, and configuration keys seldom are.
        return Stream.concat(Stream.of(executor), shortened.stream())
                .flatMap(name ->
                        pools.stream().filter(pool -> PoolNames.essence(pool).equals(PoolNames.essence(name))))
                .findFirst()
                .orElse(Collections.min(shortened, Comparator.comparingInt(String::length)));
    }

    /** A placeholder with no value and no default stays as it is, and so names no pool. */
    private static String withPlaceholdersResolved(String text) {
        return Expression.compile(text, Expression.Flag.LENIENT_SYNTAX)
                .evaluate((placeholder, result) -> {
                    Optional<String> value =
                            ConfigProvider.getConfig().getOptionalValue(placeholder.getKey(), String.class);
                    if (value.isEmpty() && placeholder.hasDefault()) {
                        placeholder.expandDefault();
                    } else {
                        result.append(value.orElse("${" + placeholder.getKey() + "}"));
                    }
                })
                .strip();
    }
}
