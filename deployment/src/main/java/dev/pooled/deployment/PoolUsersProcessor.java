package dev.pooled.deployment;

import dev.pooled.Pool;
import dev.pooled.PoolExecutor;
import dev.pooled.Pools;
import dev.pooled.TaskRejectedException;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.builditem.CombinedIndexBuildItem;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.Type;
import org.objectweb.asm.ClassReader;

/** Works out which code may use a pool, so that all other code can be left as it is. */
class PoolUsersProcessor {

    private static final List<DotName> API = Stream.of(
                    Pool.class, Pools.class, PoolExecutor.class, TaskRejectedException.class)
            .map(DotName::createSimple)
            .toList();
    private static final Set<DotName> OBSERVES =
            Annotations.names("jakarta.enterprise.event.Observes", "jakarta.enterprise.event.ObservesAsync");
    private static final Set<DotName> CODE = Annotations.names(
            "java.lang.Runnable",
            "java.util.concurrent.Callable",
            "java.util.concurrent.Executor",
            "java.util.concurrent.ExecutorService");
    private static final DotName PRODUCES = DotName.createSimple("jakarta.enterprise.inject.Produces");
    private static final DotName CONSUME_EVENT = DotName.createSimple("io.quarkus.vertx.ConsumeEvent");
    private static final Set<DotName> EVENT_BUSES =
            Annotations.names("io.vertx.core.eventbus.EventBus", "io.vertx.mutiny.core.eventbus.EventBus");

    /** Follows fields and calls backwards, from the classes that name the extension's API. */
    @BuildStep
    PoolUsersBuildItem findUsers(CombinedIndexBuildItem combined, ApplicationCodeBuildItem code) {
        IndexView index = combined.getIndex();
        Deque<DotName> found = new ArrayDeque<>();
        Stream.of(Annotations.POOLED, Annotations.ASYNC, Annotations.POOL_NAME)
                .flatMap(annotation -> classesWith(annotation, index))
                .forEach(found::add);
        API.forEach(type -> index.getKnownUsers(type).forEach(user -> found.add(user.name())));
        Set<DotName> users = new HashSet<>();
        if (found.isEmpty()) {
            return new PoolUsersBuildItem(users);
        }
        Map<DotName, Set<DotName>> referrers = referrersIn(index, code);
        Function<DotName, Set<DotName>> referrersOf = type -> referrers.getOrDefault(type, Set.of());
        referrers.forEach((type, holders) -> {
            if (mayStandForPooledWork(type)) {
                found.addAll(holders);
            }
        });
        for (DotName name = found.poll(); name != null; name = found.poll()) {
            ClassInfo user = users.add(name) ? index.getClassByName(name) : null;
            if (user != null) {
                heirsOf(name, index).forEach(found::add);
                typesLeadingTo(user, index).map(referrersOf).forEach(found::addAll);
            }
        }
        return new PoolUsersBuildItem(users);
    }

    /** Anything may have been put into a field of such a type. */
    private static boolean mayStandForPooledWork(DotName type) {
        return API.contains(type)
                || MethodRules.FUTURES.contains(type)
                || CODE.contains(type)
                || "java.util.function".equals(type.packagePrefix());
    }

    private static Stream<DotName> classesWith(DotName annotation, IndexView index) {
        return index.getAnnotations(annotation).stream()
                .map(use -> Annotations.classOf(use.target()).name());
    }

    /** The classes that extend or implement a type, or are annotated with it. */
    private static Stream<DotName> heirsOf(DotName type, IndexView index) {
        Stream<ClassInfo> subtypes = Stream.concat(
                index.getKnownDirectSubclasses(type).stream(), index.getKnownDirectImplementations(type).stream());
        return Stream.concat(subtypes.map(ClassInfo::name), classesWith(type, index));
    }

    /**
     * For each type, the classes that have a field of it, or use one of its members. The JDK's types count only in the
     * application's own fields, or else most libraries would seem to use a pool.
     */
    private static Map<DotName, Set<DotName>> referrersIn(IndexView index, ApplicationCodeBuildItem code) {
        Map<DotName, Set<DotName>> referrers = new HashMap<>();
        BiConsumer<DotName, DotName> add = (from, to) ->
                referrers.computeIfAbsent(to, first -> new HashSet<>()).add(from);
        Set<DotName> application = new HashSet<>();
        for (ClassReader type : code.classes()) {
            DotName name = nameOf(type.getClassName());
            application.add(name);
            Bytecode.classesUsedBy(type).stream()
                    .map(PoolUsersProcessor::nameOf)
                    .filter(called -> !isOfJdk(called))
                    .forEach(called -> add.accept(name, called));
        }
        for (ClassInfo type : index.getKnownClasses()) {
            type.fields().stream()
                    .flatMap(field -> namesIn(field.type()))
                    .filter(held -> application.contains(type.name()) || !isOfJdk(held))
                    .forEach(held -> add.accept(type.name(), held));
        }
        return referrers;
    }

    private static boolean isOfJdk(DotName type) {
        return type.toString().startsWith("java.");
    }

    private static DotName nameOf(String internalName) {
        return DotName.createSimple(internalName.replace('/', '.'));
    }

    /** The types through which other code can set a class's code going: its own, those that it produces, and its events. */
    private static Stream<DotName> typesLeadingTo(ClassInfo user, IndexView index) {
        Stream<DotName> own = new Hierarchy(user, index)
                .types().stream()
                        .flatMap(type -> Stream.concat(Stream.of(type.name()), type.interfaceNames().stream()));
        Stream<DotName> produced = user.methods().stream()
                .filter(method -> method.hasDeclaredAnnotation(PRODUCES))
                .map(method -> method.returnType().name());
        Stream<DotName> events = OBSERVES.stream()
                .flatMap(observes -> user.annotations(observes).stream())
                .map(observes -> observes.target().asMethodParameter().type().name())
                .flatMap(event -> Stream.concat(
                        Stream.of(event),
                        Stream.concat(
                                        index.getAllKnownSubclasses(event).stream(),
                                        index.getAllKnownImplementations(event).stream())
                                .map(ClassInfo::name)));
        Stream<DotName> buses = user.hasAnnotation(CONSUME_EVENT) ? EVENT_BUSES.stream() : Stream.empty();
        return Stream.of(own, produced, events, buses).flatMap(types -> types);
    }

    private static Stream<DotName> namesIn(Type type) {
        Stream<Type> arguments = type.kind() == Type.Kind.PARAMETERIZED_TYPE
                ? type.asParameterizedType().arguments().stream()
                : Stream.empty();
        return Stream.concat(Stream.of(type.name()), arguments.flatMap(PoolUsersProcessor::namesIn));
    }
}
