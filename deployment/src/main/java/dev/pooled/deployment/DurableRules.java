package dev.pooled.deployment;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;
import org.jboss.jandex.MethodParameterInfo;
import org.jboss.jandex.Type;

/** What a durable method must not be. Each violation continues a sentence that begins with the method. */
final class DurableRules {

    private static final Set<DotName> TIMES = Annotations.names("java.time.Instant", "java.time.Duration");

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
        if (!pooled.keyPositions().isEmpty()) {
            violations.add(
                    "is durable and so cannot have a @PoolKey, because order across replicas needs a broker. Remove one of the two.");
        }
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

    static List<Integer> runAtPositions(PooledMethodBuildItem pooled, IndexView index) {
        return new Hierarchy(pooled.type(), index).positionsOf(Annotations.RUN_AT, pooled.method());
    }
}
