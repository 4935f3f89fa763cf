package dev.pooled.deployment;

import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;
import org.jboss.jandex.Type;

/** A class with its supertypes, and which of their methods override which. The JDK's own types are left out. */
final class Hierarchy {

    /** The class itself, then its superclasses, then its interfaces. Each has what its type variables stand for. */
    private final Map<ClassInfo, Map<String, DotName>> types = new LinkedHashMap<>();

    Hierarchy(ClassInfo type, IndexView index) {
        add(type, Map.of(), index);
    }

    private void add(ClassInfo type, Map<String, DotName> variables, IndexView index) {
        if (types.putIfAbsent(type, variables) != null) {
            return;
        }
        List<Type> supertypes = Stream.concat(Stream.ofNullable(type.superClassType()), type.interfaceTypes().stream())
                .filter(supertype -> !supertype.name().toString().startsWith("java."))
                .toList();
        for (Type supertype : supertypes) {
            ClassInfo parent = index.getClassByName(supertype.name());
            if (parent != null) {
                add(parent, variablesOf(parent, supertype, variables), index);
            }
        }
    }

    private static Map<String, DotName> variablesOf(ClassInfo parent, Type written, Map<String, DotName> ofChild) {
        Map<String, DotName> variables = new HashMap<>();
        if (written.kind() == Type.Kind.PARAMETERIZED_TYPE) {
            List<Type> arguments = written.asParameterizedType().arguments();
            for (int i = 0; i < arguments.size(); i++) {
                variables.put(parent.typeParameters().get(i).identifier(), erasure(arguments.get(i), ofChild));
            }
        }
        return variables;
    }

    private static DotName erasure(Type type, Map<String, DotName> variables) {
        return switch (type.kind()) {
            case TYPE_VARIABLE -> variables.getOrDefault(type.asTypeVariable().identifier(), type.name());
            case ARRAY -> DotName.createSimple(erasure(type.asArrayType().componentType(), variables) + "[]");
            default -> type.name();
        };
    }

    Set<ClassInfo> types() {
        return types.keySet();
    }

    /** The instance methods that the class has, declared or inherited. */
    List<MethodInfo> methods() {
        Map<String, MethodInfo> bySignature = new LinkedHashMap<>();
        overridable().forEach(method -> bySignature.merge(signatureOf(method), method, Hierarchy::implementation));
        return List.copyOf(bySignature.values());
    }

    private static MethodInfo implementation(MethodInfo nearer, MethodInfo further) {
        boolean onlyDeclared = nearer.isAbstract() && nearer.declaringClass().isInterface();
        return onlyDeclared && !further.isAbstract() ? further : nearer;
    }

    /** A method and those that it overrides or implements, nearest first. */
    List<MethodInfo> declarationsOf(MethodInfo method) {
        String signature = signatureOf(method);
        return Stream.concat(
                        Stream.of(method),
                        overridable()
                                .filter(other -> other.name().equals(method.name())
                                        && signatureOf(other).equals(signature)))
                .distinct()
                .toList();
    }

    /** The parameters that have an annotation, in the nearest declaration of a method where any has. */
    List<Integer> positionsOf(DotName annotation, MethodInfo method) {
        return declarationsOf(method).stream()
                .map(declared -> declared.annotations(annotation).stream()
                        .map(found -> (int) found.target().asMethodParameter().position())
                        .toList())
                .filter(positions -> !positions.isEmpty())
                .findFirst()
                .orElse(List.of());
    }

    private Stream<MethodInfo> overridable() {
        return types.keySet().stream()
                .flatMap(type -> type.methods().stream())
                .filter(method -> !Modifier.isStatic(method.flags()) && !Modifier.isPrivate(method.flags()))
                .filter(method -> !method.isConstructor() && !method.isSynthetic());
    }

    private String signatureOf(MethodInfo method) {
        Map<String, DotName> variables = types.getOrDefault(method.declaringClass(), Map.of());
        return method.name()
                + method.parameterTypes().stream()
                        .map(type -> erasure(type, variables))
                        .toList();
    }
}
