package dev.pooled.deployment.spring;

import dev.pooled.Pooled;
import dev.pooled.deployment.Annotations;
import dev.pooled.deployment.ApplicationCodeBuildItem;
import dev.pooled.deployment.DeclaredPoolsBuildItem;
import dev.pooled.deployment.PooledMethodBuildItem;
import dev.pooled.runtime.config.Entries;
import dev.pooled.runtime.config.PoolNames;
import io.quarkus.arc.deployment.BeanArchiveIndexBuildItem;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.MethodInfo;
import org.jboss.logging.Logger;

/** Makes {@code @Async} mean {@code @Pooled}. */
class SpringAsyncProcessor {

    private static final Logger LOG = Logger.getLogger(SpringAsyncProcessor.class);

    /** The names of Spring's own default executor bean. */
    private static final Set<String> DEFAULT_EXECUTORS = Set.of("taskExecutor", "applicationTaskExecutor");

    @BuildStep
    void translate(
            BeanArchiveIndexBuildItem beans,
            DeclaredPoolsBuildItem pools,
            ApplicationCodeBuildItem code,
            BuildProducer<PooledMethodBuildItem> methods) {
        Set<String> usable = pools.usableNames();
        List<MethodInfo> translated = new ArrayList<>();
        for (AnnotationInstance async : beans.getIndex().getAnnotations(Annotations.ASYNC)) {
            // Where both are written on one method or class, @Pooled wins.
            if (!async.target().hasDeclaredAnnotation(Pooled.class)) {
                String pool = poolOf(Annotations.valueOf(async), usable);
                for (MethodInfo method : Annotations.methodsUnder(async)) {
                    methods.produce(new PooledMethodBuildItem(method, async, pool));
                    translated.add(method);
                }
            }
        }
        Set<String> selfCalls = SelfCalls.to(translated, code.classes());
        if (!selfCalls.isEmpty()) {
            LOG.warn(Entries.listing(
                    "A bean calls its own @Async method, which Spring ran synchronously and which now runs on the pool. "
                            + "To keep it synchronous, move the body to a method without @Async and call that",
                    selfCalls));
        }
    }

    /** The pool of the executor's name, or else of that name without its suffix. */
    private static String poolOf(String executor, Set<String> pools) {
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
}
