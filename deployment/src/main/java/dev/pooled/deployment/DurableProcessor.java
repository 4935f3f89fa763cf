package dev.pooled.deployment;

import dev.pooled.Duplicates;
import dev.pooled.DurableTasks;
import dev.pooled.runtime.PooledRecorder;
import dev.pooled.runtime.config.PooledBuildConfig;
import dev.pooled.runtime.durable.EarlyStop;
import dev.pooled.runtime.invoke.DurableCatalog;
import dev.pooled.runtime.invoke.MethodCatalog;
import dev.pooled.runtime.invoke.NoDurableTasks;
import io.quarkus.agroal.spi.JdbcDataSourceBuildItem;
import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.arc.deployment.BeanArchiveIndexBuildItem;
import io.quarkus.arc.deployment.BeanDiscoveryFinishedBuildItem;
import io.quarkus.arc.deployment.BuildExclusionsBuildItem;
import io.quarkus.arc.deployment.SyntheticBeanBuildItem;
import io.quarkus.arc.deployment.UnremovableBeanBuildItem;
import io.quarkus.arc.processor.BeanInfo;
import io.quarkus.builder.item.SimpleBuildItem;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.ExecutionTime;
import io.quarkus.deployment.annotations.Record;
import io.quarkus.deployment.builditem.CombinedIndexBuildItem;
import io.quarkus.deployment.builditem.ShutdownListenerBuildItem;
import io.quarkus.deployment.builditem.nativeimage.ReflectiveClassBuildItem;
import io.quarkus.deployment.builditem.nativeimage.ReflectiveHierarchyBuildItem;
import io.quarkus.deployment.metrics.MetricsCapabilityBuildItem;
import jakarta.inject.Singleton;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationTarget;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.IndexView;
import org.jboss.jandex.MethodInfo;
import org.jboss.jandex.MethodParameterInfo;
import org.jspecify.annotations.Nullable;

/** Checks the durable methods, and adds the beans that store and run their calls. */
class DurableProcessor {

    private static final String RUNTIME = "dev.pooled.runtime.durable.";
    private static final int DEFAULT_ATTEMPTS = 20;
    private static final Set<String> DATABASE_KINDS = Set.of("postgresql", "mariadb", "h2");

    /** There if the application stores tasks or looks after stored ones, and has all that this needs. */
    static final class StoreBuildItem extends SimpleBuildItem {
        private final @Nullable String dataSource;
        private final String databaseKind;

        StoreBuildItem(@Nullable String dataSource, String databaseKind) {
            this.dataSource = dataSource;
            this.databaseKind = databaseKind;
        }
    }

    private static List<PooledMethodBuildItem> durable(List<PooledMethodBuildItem> methods) {
        return methods.stream().filter(PooledMethodBuildItem::isDurable).toList();
    }

    @BuildStep
    void check(
            List<PooledMethodBuildItem> methods,
            BeanArchiveIndexBuildItem beans,
            CombinedIndexBuildItem index,
            ApplicationCodeBuildItem code,
            BuildProducer<ProblemBuildItem> problems) {
        Set<MethodInfo> declarations = new HashSet<>();
        for (PooledMethodBuildItem method : methods) {
            if (method.isDurable()) {
                declarations.addAll(new Hierarchy(method.type(), index.getIndex()).declarationsOf(method.method()));
                Stream.concat(
                                DurableRules.violationsOf(method, index.getIndex(), index.getComputingIndex()).stream(),
                                new StoredIdentityRules(method, index.getComputingIndex()).violations(code.classes()))
                        .forEach(violation ->
                                problems.produce(new ProblemBuildItem(method.describe() + " " + violation)));
            } else if (method.duplicates() != Duplicates.KEEP_ALL) {
                problems.produce(new ProblemBuildItem(method.describe()
                        + " merges duplicates, which only stored calls can. Add durable = true, or remove that."));
            } else if (!method.givenId().isEmpty()) {
                problems.produce(new ProblemBuildItem(method.describe()
                        + " has an id, which only stored calls have. Add durable = true, or remove it."));
            }
        }
        beans.getIndex().getAnnotations(Annotations.RUN_AT).stream()
                .map(runAt -> runAt.target().asMethodParameter().method())
                .filter(method -> !declarations.contains(method) && !method.isSynthetic() && !method.isAbstract())
                .forEach(
                        method -> problems.produce(
                                new ProblemBuildItem(
                                        "@RunAt on " + Annotations.nameOf(method)
                                                + " has no effect, because the method is not durable. Add @Pooled(durable = true), or remove it.")));
    }

    @BuildStep
    void findStore(
            CombinedIndexBuildItem index,
            PooledBuildConfig config,
            List<JdbcDataSourceBuildItem> dataSources,
            Capabilities capabilities,
            BuildExclusionsBuildItem exclusions,
            BuildProducer<StoreBuildItem> store,
            BuildProducer<ProblemBuildItem> problems) {
        String name = config.durable()
                .datasource()
                .map(String::strip)
                .filter(given -> !given.equals("<default>"))
                .orElse(null);
        List<String> lacking = new ArrayList<>();
        if (!capabilities.isPresent(Capability.JACKSON)) {
            lacking.add("needs Jackson to store its arguments. Add io.quarkus:quarkus-jackson.");
        }
        Optional<JdbcDataSourceBuildItem> source = dataSources.stream()
                .filter(each -> name == null ? each.isDefault() : each.getName().equals(name))
                .findFirst();
        if (source.isEmpty()) {
            lacking.add(
                    name == null
                            ? "needs a JDBC data source. Add io.quarkus:quarkus-agroal and a driver such as quarkus-jdbc-postgresql, and configure the default data source or name one in quarkus.pooled.durable.datasource."
                            : "needs the JDBC data source \"" + name
                                    + "\". Configure it, or correct quarkus.pooled.durable.datasource.");
        } else if (!DATABASE_KINDS.contains(source.get().getDbKind())) {
            lacking.add(
                    "needs PostgreSQL, MariaDB or H2, but its data source has the db-kind "
                            + source.get().getDbKind()
                            + ". Name another in quarkus.pooled.durable.datasource, or if the driver wraps one of these, set its db-kind.");
        } else if (!source.get().isTransactionIntegrationEnabled()) {
            lacking.add("needs a data source that takes part in transactions. Remove its jdbc.transactions=disabled.");
        }
        // The pooled methods are not known until all beans have been added.
        Optional<AnnotationInstance> first = index.getIndex().getAnnotations(Annotations.POOLED).stream()
                .filter(pooled -> pooled.value("durable") != null
                        && pooled.value("durable").asBoolean())
                .filter(pooled -> !isSwitchedOff(pooled.target(), exclusions, index.getIndex()))
                .findFirst();
        first.ifPresent(pooled -> lacking.forEach(lack -> problems.produce(
                new ProblemBuildItem(Annotations.nameOf(pooled.target()) + " is durable, and " + lack))));
        if (lacking.isEmpty() && (first.isPresent() || looksAfterStoredTasks(index.getIndex()))) {
            store.produce(new StoreBuildItem(name, source.orElseThrow().getDbKind()));
        }
    }

    /** In dev mode the index also has the Dev UI's service, which must not make an application need a table. */
    private static boolean looksAfterStoredTasks(IndexView index) {
        return index.getKnownUsers(DurableTasks.class).stream()
                .anyMatch(user -> !user.name().toString().startsWith("dev.pooled.runtime."));
    }

    /** Whether a condition such as {@code @IfBuildProfile} leaves no bean that has this method or is of this class. */
    private static boolean isSwitchedOff(
            AnnotationTarget target, BuildExclusionsBuildItem exclusions, IndexView index) {
        boolean isMethod = target.kind() == AnnotationTarget.Kind.METHOD;
        ClassInfo type = isMethod ? target.asMethod().declaringClass() : target.asClass();
        List<ClassInfo> concrete = Stream.concat(Stream.of(type), index.getAllKnownSubclasses(type.name()).stream())
                .filter(each -> !each.isAbstract())
                .toList();
        return !(isMethod && Modifier.isStatic(target.asMethod().flags()))
                && !concrete.isEmpty()
                && concrete.stream().allMatch(exclusions::isExcluded);
    }

    /** The beans are named as strings, since they load only with their libraries. */
    @BuildStep
    void beans(
            Optional<StoreBuildItem> store,
            Optional<MetricsCapabilityBuildItem> metrics,
            BuildProducer<AdditionalBeanBuildItem> beans) {
        if (store.isEmpty()) {
            beans.produce(new AdditionalBeanBuildItem(NoDurableTasks.class));
            return;
        }
        beans.produce(AdditionalBeanBuildItem.unremovableOf(RUNTIME + "DurableRuntime"));
        beans.produce(AdditionalBeanBuildItem.unremovableOf(RUNTIME + "DurableTasksBean"));
        if (IntegrationsProcessor.hasMicrometer(metrics)) {
            beans.produce(AdditionalBeanBuildItem.unremovableOf(RUNTIME + "StoredMeters"));
        }
    }

    @BuildStep
    void stopEarly(Optional<StoreBuildItem> store, BuildProducer<ShutdownListenerBuildItem> listeners) {
        store.ifPresent(present -> listeners.produce(new ShutdownListenerBuildItem(new EarlyStop())));
    }

    @BuildStep
    @Record(ExecutionTime.STATIC_INIT)
    void catalog(
            Optional<StoreBuildItem> store,
            List<PooledMethodBuildItem> methods,
            BeanDiscoveryFinishedBuildItem discovered,
            BeanArchiveIndexBuildItem archive,
            PoolCatalogBuildItem pools,
            PooledRecorder recorder,
            BuildProducer<UnremovableBeanBuildItem> kept,
            BuildProducer<SyntheticBeanBuildItem> beans) {
        if (store.isEmpty()) {
            return;
        }
        DurableBeans owners = new DurableBeans(discovered.getBeans(), archive.getIndex());
        List<DurableCatalog.Entry> entries = new ArrayList<>();
        for (PooledMethodBuildItem pooled : durable(methods)) {
            String pool = pooled.poolOr(pools.catalog().defaultPool());
            String bean = owners.beanOf(pooled).map(BeanInfo::getIdentifier).orElse(null);
            if (bean != null || Modifier.isStatic(pooled.method().flags())) {
                owners.check(pooled, pool);
                kept.produce(new UnremovableBeanBuildItem(
                        each -> each.getIdentifier().equals(bean)));
                entries.add(entryOf(pooled, pool, bean, archive.getIndex()));
            }
        }
        owners.throwProblems();
        beans.produce(SyntheticBeanBuildItem.configure(DurableCatalog.class)
                .scope(Singleton.class)
                .supplier(recorder.durableMethods(
                        new DurableCatalog(store.get().dataSource, store.get().databaseKind, entries)))
                .done());
    }

    private static DurableCatalog.Entry entryOf(
            PooledMethodBuildItem pooled, String pool, @Nullable String bean, IndexView index) {
        return new DurableCatalog.Entry(
                pooled.id(),
                pool,
                bean,
                pooled.type().name().toString(),
                pooled.method().name(),
                MethodsProcessor.parameterTypesOf(pooled.method()),
                pooled.method().parameters().stream()
                        .map(MethodParameterInfo::name)
                        .toList(),
                pooled.priority(),
                pooled.attempts() == 0 ? DEFAULT_ATTEMPTS : pooled.attempts(),
                pooled.abortOn(),
                DurableRules.runAtPositions(pooled, index).stream().findFirst().orElse(DurableCatalog.NO_RUN_AT),
                pooled.keyPositions().stream().findFirst().orElse(MethodCatalog.NO_KEY),
                pooled.duplicates());
    }

    @BuildStep
    void reflection(
            List<PooledMethodBuildItem> methods,
            BuildProducer<ReflectiveClassBuildItem> classes,
            BuildProducer<ReflectiveHierarchyBuildItem> hierarchies) {
        for (PooledMethodBuildItem pooled : durable(methods)) {
            classes.produce(
                    ReflectiveClassBuildItem.builder(pooled.type().name().toString())
                            .methods()
                            .build());
            pooled.method()
                    .parameterTypes()
                    .forEach(type -> hierarchies.produce(ReflectiveHierarchyBuildItem.builder(type)
                            .source(pooled.describe())
                            .build()));
        }
    }
}
