package dev.pooled.deployment;

import dev.pooled.runtime.invoke.DurableCatalog;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;
import org.jboss.jandex.MethodParameterInfo;
import org.jboss.jandex.PrimitiveType;
import org.jboss.jandex.Type;

/** What a durable method must not be. Each violation continues a sentence that begins with the method. */
final class DurableRules {

    private static final Set<DotName> TIMES = Annotations.names("java.time.Instant", "java.time.Duration");

    private static final Set<DotName> KEYS =
            DurableCatalog.KEY_TYPES.stream().map(DotName::createSimple).collect(Collectors.toSet());

    /** The id goes into a column of this width, and into logs and hand-written SQL. */
    private static final Pattern ID = Pattern.compile("[^'\\\\\\p{Cntrl}\\s]{1,255}");

    private DurableRules() {}

    static List<String> violationsOf(PooledMethodBuildItem pooled, IndexView application, IndexView all) {
        List<String> violations = new ArrayList<>();
        MethodInfo method = pooled.method();
        if (method.returnType().kind() != Type.Kind.VOID) {
            violations.add(
                    "is durable and so cannot have a result, because another replica may run it. Return void, and store the result.");
        }
        pooled.keyPositions().stream()
                .map(method::parameterType)
                .filter(type -> !isKey(type, all, new HashSet<>()))
                .forEach(
                        type -> violations.add(
                                "is durable and has a @PoolKey of the type " + type
                                        + ", which other replicas could not compare. Use a string, a number, a UUID, an enum or a record of these."));
        if (!ID.matcher(pooled.id()).matches()) {
            violations.add(
                    "has an id that cannot be stored. Give one of up to 255 characters, with no blank, quote or backslash.");
        }
        if (pooled.isInherited()) {
            violations.add("is durable, but inherited from a class where it is not. Override it.");
        }
        List<Integer> runAt = runAtPositions(pooled, application);
        if (runAt.size() > 1) {
            violations.add("has more than one @RunAt. Keep one.");
        }
        if (runAt.stream()
                .anyMatch(position ->
                        !TIMES.contains(method.parameterType(position).name()))) {
            violations.add("has a @RunAt on a parameter that is neither an Instant nor a Duration. Change its type.");
        }
        if (method.parameters().stream().anyMatch(parameter -> parameter.name() == null)) {
            violations.add(
                    "is durable, and its arguments are stored by their names, which its class file lacks. Compile it with -parameters.");
        }
        for (MethodParameterInfo parameter : method.parameters()) {
            String name = Objects.requireNonNullElse(parameter.name(), String.valueOf(parameter.position() + 1));
            new StorableTypes(application, all)
                    .problemsOf(parameter.type())
                    .findFirst()
                    .ifPresent(problem ->
                            violations.add("cannot be stored as JSON. Its parameter " + name + " " + problem));
        }
        return violations;
    }

    private static boolean isKey(Type type, IndexView index, Set<DotName> seen) {
        if (type.kind() == Type.Kind.PRIMITIVE) {
            return isKey(PrimitiveType.box(type.asPrimitiveType()), index, seen);
        }
        if (type.kind() == Type.Kind.PARAMETERIZED_TYPE
                && !type.asParameterizedType().arguments().stream()
                        .allMatch(argument -> isKey(argument, index, seen))) {
            return false;
        }
        ClassInfo declared = type.kind() == Type.Kind.ARRAY ? null : index.getClassByName(type.name());
        if (declared == null || !declared.isRecord()) {
            return KEYS.contains(type.name()) || (declared != null && declared.isEnum());
        }
        // A type variable stands for a type argument, which has been checked.
        return !seen.add(type.name())
                || declared.recordComponents().stream()
                        .allMatch(part ->
                                part.type().kind() == Type.Kind.TYPE_VARIABLE || isKey(part.type(), index, seen));
    }

    static List<Integer> runAtPositions(PooledMethodBuildItem pooled, IndexView index) {
        return new Hierarchy(pooled.type(), index).positionsOf(Annotations.RUN_AT, pooled.method());
    }
}
