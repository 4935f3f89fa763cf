package dev.pooled.deployment;

import dev.pooled.runtime.PooledRecorder;
import dev.pooled.runtime.config.Listing;
import dev.pooled.runtime.invoke.MethodCatalog;
import dev.pooled.runtime.invoke.arc.InterceptorChain;
import io.quarkus.arc.deployment.AnnotationsTransformerBuildItem;
import io.quarkus.arc.deployment.BeanArchiveIndexBuildItem;
import io.quarkus.arc.deployment.SyntheticBeanBuildItem;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.ExecutionTime;
import io.quarkus.deployment.annotations.Produce;
import io.quarkus.deployment.annotations.Record;
import io.quarkus.deployment.builditem.ServiceStartBuildItem;
import io.quarkus.deployment.builditem.nativeimage.ReflectiveFieldBuildItem;
import io.quarkus.deployment.execannotations.ExecutionModelAnnotationsAllowedBuildItem;
import io.smallrye.common.annotation.RunOnVirtualThread;
import jakarta.enterprise.inject.spi.DeploymentException;
import jakarta.inject.Singleton;
import jakarta.interceptor.Interceptor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationTarget;
import org.jboss.jandex.AnnotationTransformation;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.MethodInfo;
import org.jboss.logging.Logger;

/** Finds the pooled methods, checks them, and binds the interceptor to each. */
class MethodsProcessor {

    private static final Logger LOG = Logger.getLogger(MethodsProcessor.class);

    @BuildStep
    void find(
            BeanArchiveIndexBuildItem beans,
            DeclaredPoolsBuildItem pools,
            BuildProducer<PooledMethodBuildItem> methods,
            BuildProducer<ProblemBuildItem> problems) {
        for (AnnotationInstance pooled : beans.getIndex().getAnnotations(Annotations.POOLED)) {
            if (pooled.target().kind() == AnnotationTarget.Kind.CLASS
                    && pooled.target().asClass().isAnnotation()) {
                problems.produce(new ProblemBuildItem("@Pooled on the annotation " + Annotations.nameOf(pooled.target())
                        + " is not supported. Put it on the methods or classes themselves."));
            }
        }
        methods.produce(
                new MethodFinder(beans.getIndex(), new SpringAsync(beans.getIndex(), pools.usableNames())).findAll());
    }

    @BuildStep
    void check(
            List<PooledMethodBuildItem> methods,
            BeanArchiveIndexBuildItem beans,
            BuildProducer<ProblemBuildItem> problems) {
        for (PooledMethodBuildItem method : methods) {
            new MethodRules(method, beans.getIndex())
                    .violations()
                    .forEach(violation -> problems.produce(new ProblemBuildItem(method.describe() + " " + violation)));
        }
        Set<MethodInfo> pooled = methods.stream()
                .flatMap(method ->
                        new Hierarchy(method.type(), beans.getIndex()).declarationsOf(method.method()).stream())
                .collect(Collectors.toSet());
        beans.getIndex().getAnnotations(Annotations.POOL_KEY).stream()
                .map(key -> key.target().asMethodParameter().method())
                .filter(method -> !pooled.contains(method) && !method.isSynthetic() && !method.isAbstract())
                .forEach(method -> problems.produce(new ProblemBuildItem("@PoolKey on " + Annotations.nameOf(method)
                        + " has no effect, because the method is not pooled. Add @Pooled, or remove it.")));
    }

    /** Problems are thrown from here because ArC, which waits for this step, would stop at the first that it meets. */
    @BuildStep
    AnnotationsTransformerBuildItem bind(List<PooledMethodBuildItem> methods, List<ProblemBuildItem> problems) {
        if (!problems.isEmpty()) {
            Set<String> messages =
                    problems.stream().map(ProblemBuildItem::message).collect(Collectors.toCollection(TreeSet::new));
            throw new DeploymentException(ProblemBuildItem.listing(messages));
        }
        Map<AnnotationTarget, AnnotationInstance> bindings = new HashMap<>();
        for (PooledMethodBuildItem method : methods) {
            if (method.isInherited()) {
                bindings.put(
                        method.type(),
                        AnnotationInstance.builder(Annotations.POOLED)
                                .value(MethodCatalog.INHERITED)
                                .build());
            } else {
                bindings.put(method.method(), method.binding());
            }
        }
        return new AnnotationsTransformerBuildItem(AnnotationTransformation.builder()
                .transform(context -> {
                    AnnotationTarget target = context.declaration();
                    if (target.kind() == AnnotationTarget.Kind.CLASS
                            && context.hasAnnotation(Annotations.POOLED)
                            && !target.hasDeclaredAnnotation(Interceptor.class)) {
                        // On a class, ArC would apply it to helpers and life-cycle methods too.
                        context.remove(annotation -> annotation.name().equals(Annotations.POOLED));
                    }
                    AnnotationInstance binding = bindings.get(target);
                    if (binding != null && !context.hasAnnotation(Annotations.POOLED)) {
                        context.add(AnnotationInstance.create(binding.name(), target, binding.values()));
                    }
                }));
    }

    @BuildStep
    @Record(ExecutionTime.STATIC_INIT)
    SyntheticBeanBuildItem catalog(List<PooledMethodBuildItem> methods, PooledRecorder recorder) {
        Map<String, String> inheritedPools = new HashMap<>();
        Map<String, Integer> keyPositions = new HashMap<>();
        for (PooledMethodBuildItem pooled : methods) {
            MethodInfo method = pooled.method();
            if (pooled.isInherited()) {
                inheritedPools.put(idOf(pooled.type(), method), pooled.pool());
            }
            pooled.keyPositions()
                    .forEach(position -> keyPositions.put(idOf(method.declaringClass(), method), position));
        }
        return SyntheticBeanBuildItem.configure(MethodCatalog.class)
                .scope(Singleton.class)
                .supplier(recorder.methods(inheritedPools, keyPositions))
                .done();
    }

    private static String idOf(ClassInfo type, MethodInfo method) {
        return MethodCatalog.idOf(type.name().toString(), method.name(), parameterTypesOf(method));
    }

    static List<String> parameterTypesOf(MethodInfo method) {
        return method.parameterTypes().stream()
                .map(parameter -> parameter.name().toString())
                .toList();
    }

    /** Quarkus's own complaint about {@code @RunOnVirtualThread} would race with ours, which lists all problems. */
    @BuildStep
    ExecutionModelAnnotationsAllowedBuildItem leaveConflictsToTheRules() {
        return new ExecutionModelAnnotationsAllowedBuildItem(method -> method.hasDeclaredAnnotation(Annotations.POOLED)
                && method.hasDeclaredAnnotation(RunOnVirtualThread.class));
    }

    @BuildStep
    ReflectiveFieldBuildItem exposeInterceptorChains() {
        return QuarkusVersions.requireField(
                InterceptorChain.INVOCATION_CLASS, InterceptorChain.CHAIN_FIELD, InterceptorChain.CHAIN_TYPE);
    }

    @BuildStep
    @Produce(ServiceStartBuildItem.class)
    void warnOfSelfCalls(List<PooledMethodBuildItem> methods, ApplicationCodeBuildItem code) {
        List<MethodInfo> fromSpring = methods.stream()
                .filter(PooledMethodBuildItem::isFromSpring)
                .map(PooledMethodBuildItem::method)
                .toList();
        List<String> calls = SelfCalls.to(fromSpring, code.classes()).stream()
                .map(SelfCalls.Call::toString)
                .distinct()
                .sorted()
                .toList();
        if (!calls.isEmpty()) {
            LOG.warn(Listing.of(
                    "A bean calls its own @Async method, which Spring ran synchronously and which now runs on the pool. "
                            + "To keep it synchronous, move the body to a method without @Async and call that",
                    calls));
        }
    }
}
