package dev.pooled.deployment;

import jakarta.interceptor.Interceptor;
import java.lang.reflect.Modifier;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationTarget;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;

/** Finds the methods that {@code @Pooled} or {@code @Async} applies to, directly or by inheritance. */
final class MethodFinder {

    private final IndexView index;
    private final SpringAsync spring;

    MethodFinder(IndexView index, SpringAsync spring) {
        this.index = index;
        this.spring = spring;
    }

    List<PooledMethodBuildItem> findAll() {
        Set<ClassInfo> types = new LinkedHashSet<>();
        Stream.concat(index.getAnnotations(Annotations.POOLED).stream(), spring.uses())
                .map(AnnotationInstance::target)
                .map(target -> target.kind() == AnnotationTarget.Kind.METHOD
                        ? target.asMethod().declaringClass()
                        : target.asClass())
                .filter(type -> !type.isAnnotation() && !type.hasDeclaredAnnotation(Interceptor.class))
                .forEach(type -> {
                    types.add(type);
                    types.addAll(index.getAllKnownSubclasses(type.name()));
                    types.addAll(index.getAllKnownImplementations(type.name()));
                });
        return types.stream().flatMap(this::methodsOf).toList();
    }

    private Stream<PooledMethodBuildItem> methodsOf(ClassInfo type) {
        if (type.isInterface()) {
            // These break a rule. What an interface marks with @Async is found in the classes that implement it.
            return type.methods().stream()
                    .flatMap(method -> Optional.ofNullable(method.declaredAnnotation(Annotations.POOLED))
                            .or(() -> Optional.ofNullable(type.declaredAnnotation(Annotations.POOLED)))
                            .map(pooled -> item(type, method, pooled))
                            .stream());
        }
        Hierarchy hierarchy = new Hierarchy(type, index);
        Stream<PooledMethodBuildItem> notInherited = type.methods().stream()
                .filter(method -> Modifier.isStatic(method.flags()) || Modifier.isPrivate(method.flags()))
                .flatMap(method -> markOn(method).map(mark -> item(type, method, mark)).stream());
        Stream<PooledMethodBuildItem> others = hierarchy.methods().stream()
                .filter(method -> !method.isAbstract() && isDecidedBy(type, method))
                .flatMap(method -> markFor(method, hierarchy).map(mark -> item(type, method, mark)).stream());
        return Stream.concat(notInherited, others);
    }

    /** A method that is pooled in the class which declares it is so in all subclasses, and is found there. */
    private boolean isDecidedBy(ClassInfo type, MethodInfo method) {
        ClassInfo declaring = method.declaringClass();
        return declaring.equals(type)
                || declaring.isInterface()
                || markFor(method, new Hierarchy(declaring, index)).isEmpty();
    }

    /** The nearest annotation wins, and that of a method goes before that of its class. */
    private Optional<AnnotationInstance> markFor(MethodInfo method, Hierarchy hierarchy) {
        List<MethodInfo> declarations = hierarchy.declarationsOf(method);
        return markOn(method)
                .or(() -> hierarchy.types().stream()
                        .flatMap(type -> {
                            Optional<MethodInfo> declared = declarations.stream()
                                    .filter(declaration ->
                                            declaration.declaringClass().equals(type))
                                    .findFirst();
                            return declared
                                    .flatMap(this::markOn)
                                    .or(() -> markOn(type).filter(mark -> covers(mark, declared, method)))
                                    .stream();
                        })
                        .findFirst());
    }

    /** Where both are written, {@code @Pooled} wins. */
    private Optional<AnnotationInstance> markOn(AnnotationTarget target) {
        return Optional.ofNullable(target.declaredAnnotation(Annotations.POOLED))
                .or(() -> spring.asyncOn(target));
    }

    /** Whether the annotation of a class applies to a method, which that class may or may not declare. */
    private static boolean covers(AnnotationInstance mark, Optional<MethodInfo> declared, MethodInfo method) {
        if (!Annotations.isBusinessMethod(method)) {
            return false;
        }
        // Spring proxies all other methods too, but cannot call one that returns a plain value.
        return declared.filter(declaration -> Modifier.isPublic(declaration.flags()))
                        .isPresent()
                || (mark.name().equals(Annotations.ASYNC) && MethodRules.canBePooled(method.returnType()));
    }

    private PooledMethodBuildItem item(ClassInfo type, MethodInfo method, AnnotationInstance mark) {
        String pool = mark.name().equals(Annotations.ASYNC) ? spring.poolOf(mark) : Annotations.valueOf(mark);
        List<Integer> keyPositions = new Hierarchy(type, index).positionsOf(Annotations.POOL_KEY, method);
        return new PooledMethodBuildItem(type, method, mark, pool, keyPositions);
    }
}
