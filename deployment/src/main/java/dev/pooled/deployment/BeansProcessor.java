package dev.pooled.deployment;

import io.quarkus.arc.InterceptionProxy;
import io.quarkus.arc.deployment.BeanArchiveIndexBuildItem;
import io.quarkus.arc.deployment.BeanDiscoveryFinishedBuildItem;
import io.quarkus.arc.deployment.ValidationPhaseBuildItem;
import io.quarkus.arc.deployment.ValidationPhaseBuildItem.ValidationErrorBuildItem;
import io.quarkus.arc.processor.BeanInfo;
import io.quarkus.arc.processor.BuiltinScope;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.Produce;
import io.quarkus.deployment.builditem.ServiceStartBuildItem;
import jakarta.enterprise.inject.spi.DeploymentException;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;
import org.jboss.logging.Logger;

/** Checks that each pooled method has a bean, and that this is not destroyed while the method's task needs it. */
class BeansProcessor {

    private static final Logger LOG = Logger.getLogger(BeansProcessor.class);

    /** A dependent bean is created for each call of these, and destroyed as soon as that returns. */
    private static final Set<DotName> ENTRY_POINTS = Annotations.names(
            "jakarta.enterprise.event.Observes",
            "jakarta.enterprise.event.ObservesAsync",
            "io.quarkus.runtime.Startup",
            "io.quarkus.runtime.Shutdown",
            "io.quarkus.scheduler.Scheduled",
            "io.quarkus.scheduler.Scheduled$Schedules",
            "io.quarkus.vertx.ConsumeEvent");

    private static final Set<DotName> SHORT_SCOPES = Annotations.names(
            "jakarta.enterprise.context.RequestScoped",
            "jakarta.enterprise.context.SessionScoped",
            "jakarta.transaction.TransactionScoped");

    @BuildStep
    void checkLifetimes(
            List<PooledMethodBuildItem> methods,
            ValidationPhaseBuildItem validation,
            BeanArchiveIndexBuildItem archive,
            ApplicationCodeBuildItem code,
            BuildProducer<ValidationErrorBuildItem> errors) {
        IndexView index = archive.getIndex();
        Map<ClassInfo, List<PooledMethodBuildItem>> byType =
                methods.stream().collect(Collectors.groupingBy(PooledMethodBuildItem::type));
        Set<BeanInfo> shortLived = new HashSet<>();
        validation.getContext().beans().stream()
                .filter(bean -> SHORT_SCOPES.contains(bean.getScope().getDotName()))
                .forEach(bean -> addWithDependents(bean, shortLived));
        Set<String> problems = new TreeSet<>();
        for (BeanInfo bean : validation.getContext().beans().classBeans()) {
            boolean mayDieEarly = shortLived.contains(bean) || isDependent(bean);
            if (mayDieEarly && needsDestroying(bean)) {
                new Hierarchy(bean.getImplClazz(), index)
                        .types().stream()
                                .flatMap(type -> byType.getOrDefault(type, List.of()).stream())
                                .filter(pooled ->
                                        !Modifier.isStatic(pooled.method().flags()))
                                .filter(pooled -> (shortLived.contains(bean)
                                                && !isAwaitedByRequest(pooled.method(), index))
                                        || (isDependent(bean) && isReachedFromEntryPoint(pooled.method(), code)))
                                .forEach(pooled -> problems.add(describe(pooled, bean)));
            }
        }
        if (!problems.isEmpty()) {
            errors.produce(new ValidationErrorBuildItem(new DeploymentException(ProblemBuildItem.listing(problems))));
        }
    }

    private static String describe(PooledMethodBuildItem pooled, BeanInfo bean) {
        return pooled.describe() + " could run after the @PreDestroy of its @"
                + bean.getScope().getDotName().withoutPackagePrefix() + " bean, or of a @Dependent bean inside that. "
                + "Make the class @ApplicationScoped, or move the method to one that is.";
    }

    private static boolean isDependent(BeanInfo bean) {
        return BuiltinScope.DEPENDENT.is(bean.getScope());
    }

    private static void addWithDependents(BeanInfo bean, Set<BeanInfo> beans) {
        if (beans.add(bean)) {
            bean.getAllInjectionPoints().stream()
                    .flatMap(point -> Stream.ofNullable(point.getResolvedBean()))
                    .filter(BeansProcessor::isDependent)
                    .forEach(dependent -> addWithDependents(dependent, beans));
        }
    }

    private static boolean needsDestroying(BeanInfo bean) {
        Set<BeanInfo> destroyed = new HashSet<>();
        addWithDependents(bean, destroyed);
        return destroyed.stream().anyMatch(BeanInfo::hasDestroyLogic);
    }

    private static boolean isAwaitedByRequest(MethodInfo method, IndexView index) {
        return method.returnType().kind() != org.jboss.jandex.Type.Kind.VOID && new Endpoints(index).isEndpoint(method);
    }

    private static boolean isReachedFromEntryPoint(MethodInfo method, ApplicationCodeBuildItem code) {
        Set<String> callers = new HashSet<>(Set.of(method.name()));
        SelfCalls.to(List.of(method), code.classes()).forEach(call -> callers.add(call.caller()));
        return method.declaringClass().methods().stream()
                .filter(other -> callers.contains(other.name()))
                .anyMatch(other -> ENTRY_POINTS.stream().anyMatch(other::hasAnnotation));
    }

    @BuildStep
    @Produce(ServiceStartBuildItem.class)
    void warnOfNonBeans(
            List<PooledMethodBuildItem> methods,
            BeanDiscoveryFinishedBuildItem discovered,
            BeanArchiveIndexBuildItem index) {
        Set<DotName> intercepted = new HashSet<>();
        discovered
                .beanStream()
                .filter(bean -> bean.isClassBean() || makesInterceptionProxy(bean))
                .forEach(bean -> {
                    for (ClassInfo type = bean.getImplClazz();
                            type != null && type.superName() != null;
                            type = index.getIndex().getClassByName(type.superName())) {
                        intercepted.add(type.name());
                    }
                });
        methods.stream()
                .filter(pooled -> !Modifier.isStatic(pooled.method().flags()))
                .filter(pooled -> !intercepted.contains(pooled.type().name()))
                .forEach(pooled -> LOG.warnf(
                        "%s has no effect unless its class is a bean. Give the class a scope, such as @ApplicationScoped.",
                        pooled.describe()));
    }

    private static boolean makesInterceptionProxy(BeanInfo bean) {
        return bean.getAllInjectionPoints().stream()
                .anyMatch(point -> point.getType().name().equals(DotName.createSimple(InterceptionProxy.class)));
    }
}
