package dev.pooled.deployment;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.Type;

/** Tells which classes may pass work to a pool, by following their fields through the application. */
final class PoolUsers {

    /** A pool itself, or a way to reach code that no field shows. */
    private static final Pattern LEADS_TO_POOL =
            Pattern.compile("dev\\.pooled\\.Pool.*|jakarta\\.enterprise\\.event\\.Event|.*\\.(\\w*Emitter|EventBus)");

    private final IndexView index;
    private final Set<DotName> withPooledMethods;

    /** The index must hold the application alone, and not look up classes that it lacks. */
    PoolUsers(IndexView index, List<PooledMethodBuildItem> methods) {
        this.index = index;
        this.withPooledMethods =
                methods.stream().map(method -> method.type().name()).collect(Collectors.toSet());
    }

    boolean contains(ClassInfo type) {
        return reaches(type.name(), new HashSet<>());
    }

    private boolean reaches(DotName name, Set<DotName> seen) {
        if (withPooledMethods.contains(name)
                || LEADS_TO_POOL.matcher(name.toString()).matches()) {
            return true;
        }
        ClassInfo type = seen.add(name) ? index.getClassByName(name) : null;
        return type != null
                && (type.hasAnnotation(Annotations.POOL_NAME)
                        || Stream.of(
                                        Stream.ofNullable(type.superName()),
                                        index.getKnownDirectSubclasses(name).stream()
                                                .map(ClassInfo::name),
                                        index.getKnownDirectImplementations(name).stream()
                                                .map(ClassInfo::name),
                                        type.fields().stream().flatMap(field -> namesIn(field.type())))
                                .flatMap(names -> names)
                                .anyMatch(other -> reaches(other, seen)));
    }

    private static Stream<DotName> namesIn(Type type) {
        Stream<Type> arguments = type.kind() == Type.Kind.PARAMETERIZED_TYPE
                ? type.asParameterizedType().arguments().stream()
                : Stream.empty();
        return Stream.concat(Stream.of(type.name()), arguments.flatMap(PoolUsers::namesIn));
    }
}
