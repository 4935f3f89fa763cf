package dev.pooled.deployment;

import dev.pooled.runtime.config.Entries;
import io.quarkus.arc.deployment.AnnotationsTransformerBuildItem;
import io.quarkus.arc.deployment.BeanArchiveIndexBuildItem;
import io.quarkus.arc.deployment.BeanDiscoveryFinishedBuildItem;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.Produce;
import io.quarkus.deployment.builditem.ServiceStartBuildItem;
import io.quarkus.deployment.builditem.nativeimage.ReflectiveMethodBuildItem;
import io.quarkus.deployment.execannotations.ExecutionModelAnnotationsAllowedBuildItem;
import io.smallrye.common.annotation.RunOnVirtualThread;
import jakarta.enterprise.inject.spi.DeploymentException;
import jakarta.interceptor.Interceptor;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationTarget;
import org.jboss.jandex.AnnotationTransformation;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.MethodInfo;
import org.jboss.logging.Logger;

/** Finds the pooled methods, checks them, and binds the interceptor to each. */
class MethodsProcessor {

    private static final Logger LOG = Logger.getLogger(MethodsProcessor.class);

    @BuildStep
    void find(
            BeanArchiveIndexBuildItem beans,
            BuildProducer<PooledMethodBuildItem> methods,
            BuildProducer<ProblemBuildItem> problems) {
        for (AnnotationInstance pooled : beans.getIndex().getAnnotations(Annotations.POOLED)) {
            if (pooled.target().kind() == AnnotationTarget.Kind.CLASS
                    && pooled.target().asClass().isAnnotation()) {
                problems.produce(new ProblemBuildItem("@Pooled on the annotation " + Annotations.nameOf(pooled.target())
                        + " is not supported. Put it on the methods or classes themselves."));
            } else if (!isInterceptor(pooled.target())) {
                Annotations.methodsUnder(pooled)
                        .forEach(method -> methods.produce(
                                new PooledMethodBuildItem(method, pooled, Annotations.valueOf(pooled))));
            }
        }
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
    }

    /** Problems are thrown from here because ArC, which waits for this step, would stop at the first that it meets. */
    @BuildStep
    AnnotationsTransformerBuildItem bind(List<PooledMethodBuildItem> methods, List<ProblemBuildItem> problems) {
        if (!problems.isEmpty()) {
            Set<String> messages =
                    problems.stream().map(ProblemBuildItem::message).collect(Collectors.toCollection(TreeSet::new));
            throw new DeploymentException(Entries.listing(
                    "The application's use of pools has " + messages.size()
                            + (messages.size() == 1 ? " problem" : " problems"),
                    messages));
        }
        Map<MethodInfo, PooledMethodBuildItem> byMethod = new HashMap<>();
        methods.forEach(method -> byMethod.put(method.method(), method));
        return new AnnotationsTransformerBuildItem(AnnotationTransformation.builder()
                .transform(context -> {
                    AnnotationTarget target = context.declaration();
                    if (target.kind() == AnnotationTarget.Kind.CLASS
                            && context.hasAnnotation(Annotations.POOLED)
                            && !isInterceptor(target)) {
                        // On a class, ArC would apply it to helpers and life-cycle methods too.
                        context.remove(annotation -> annotation.name().equals(Annotations.POOLED));
                    } else if (byMethod.containsKey(target) && !context.hasAnnotation(Annotations.POOLED)) {
                        PooledMethodBuildItem method = byMethod.get(target);
                        context.add(AnnotationInstance.builder(Annotations.POOLED)
                                .add("value", method.pool())
                                .add("afterCommit", method.afterCommit())
                                .buildWithTarget(target));
                    }
                }));
    }

    /** Quarkus's own complaint about {@code @RunOnVirtualThread} would race with ours, which lists all problems. */
    @BuildStep
    ExecutionModelAnnotationsAllowedBuildItem leaveConflictsToTheRules() {
        return new ExecutionModelAnnotationsAllowedBuildItem(method -> method.hasDeclaredAnnotation(Annotations.POOLED)
                && method.hasDeclaredAnnotation(RunOnVirtualThread.class));
    }

    /** Further subscriptions to a {@code Uni} call its method again. */
    @BuildStep
    void registerForReflection(
            List<PooledMethodBuildItem> methods, BuildProducer<ReflectiveMethodBuildItem> reflection) {
        methods.stream()
                .map(PooledMethodBuildItem::method)
                .filter(method -> method.returnType().name().equals(MethodRules.UNI))
                .forEach(method -> reflection.produce(
                        new ReflectiveMethodBuildItem(getClass().getName(), method)));
    }

    @BuildStep
    @Produce(ServiceStartBuildItem.class)
    void warnOfNonBeans(
            List<PooledMethodBuildItem> methods,
            BeanDiscoveryFinishedBuildItem discovered,
            BeanArchiveIndexBuildItem index) {
        Set<DotName> beanClasses = new HashSet<>();
        discovered.beanStream().classBeans().forEach(bean -> {
            for (ClassInfo type = bean.getImplClazz();
                    type != null && type.superName() != null;
                    type = index.getIndex().getClassByName(type.superName())) {
                beanClasses.add(type.name());
            }
        });
        methods.stream()
                .filter(pooled -> !Modifier.isStatic(pooled.method().flags()))
                .filter(pooled ->
                        !beanClasses.contains(pooled.method().declaringClass().name()))
                .forEach(pooled -> LOG.warnf(
                        "%s has no effect unless its class is a bean. Give the class a scope, such as @ApplicationScoped.",
                        pooled.describe()));
    }

    private static boolean isInterceptor(AnnotationTarget target) {
        return target.hasDeclaredAnnotation(Interceptor.class);
    }
}
