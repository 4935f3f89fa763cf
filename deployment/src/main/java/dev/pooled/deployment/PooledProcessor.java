package dev.pooled.deployment;

import dev.pooled.Pool;
import dev.pooled.PoolExecutor;
import dev.pooled.PoolName;
import dev.pooled.Pooled;
import dev.pooled.Pools;
import dev.pooled.RejectionHandler;
import dev.pooled.TaskContextCarrier;
import dev.pooled.TaskDecorator;
import dev.pooled.runtime.PoolLifecycle;
import dev.pooled.runtime.PooledRecorder;
import dev.pooled.runtime.invoke.PooledInterceptor;
import dev.pooled.runtime.invoke.PooledMethods;
import dev.pooled.runtime.pool.FollowUpProvider;
import dev.pooled.runtime.pool.PoolRegistry;
import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.arc.deployment.SyntheticBeanBuildItem;
import io.quarkus.arc.deployment.SyntheticBeansRuntimeInitBuildItem;
import io.quarkus.arc.deployment.UnremovableBeanBuildItem;
import io.quarkus.builder.Version;
import io.quarkus.builder.item.SimpleBuildItem;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.Consume;
import io.quarkus.deployment.annotations.ExecutionTime;
import io.quarkus.deployment.annotations.Record;
import io.quarkus.deployment.builditem.FeatureBuildItem;
import io.quarkus.deployment.builditem.ServiceStartBuildItem;
import io.quarkus.deployment.builditem.ShutdownContextBuildItem;
import io.quarkus.deployment.logging.LoggingSetupBuildItem;
import io.quarkus.smallrye.context.deployment.ContextPropagationInitializedBuildItem;
import io.quarkus.smallrye.context.deployment.spi.ThreadContextProviderBuildItem;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Singleton;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.function.Supplier;
import org.eclipse.microprofile.context.ManagedExecutor;
import org.jboss.jandex.AnnotationInstance;

/** Registers the extension's beans, and starts the pools with the application. */
class PooledProcessor {

    // Before Quarkus inspects any build step, which on other versions may name classes that are missing.
    static {
        QuarkusVersions.requireSupported(Version.getVersion());
    }

    @BuildStep
    FeatureBuildItem feature() {
        return new FeatureBuildItem("pooled");
    }

    @BuildStep
    AdditionalBeanBuildItem beans() {
        return new AdditionalBeanBuildItem(
                Pooled.class, PoolName.class, PooledInterceptor.class, PooledMethods.class, PoolLifecycle.class);
    }

    @BuildStep
    void followUpWork(PoolUsersBuildItem poolUsers, BuildProducer<ThreadContextProviderBuildItem> providers) {
        if (!poolUsers.isEmpty()) {
            providers.produce(new ThreadContextProviderBuildItem(FollowUpProvider.class));
        }
    }

    @BuildStep
    UnremovableBeanBuildItem keepBeansThatAreLookedUp() {
        return UnremovableBeanBuildItem.beanTypes(
                RejectionHandler.class, TaskDecorator.class, TaskContextCarrier.class);
    }

    @BuildStep
    @Record(ExecutionTime.RUNTIME_INIT)
    RegistryBuildItem registerPools(
            PooledRecorder recorder,
            PoolCatalogBuildItem pools,
            ShutdownContextBuildItem shutdown,
            BuildProducer<SyntheticBeanBuildItem> beans) {
        Supplier<PoolRegistry> registry = recorder.registry(pools.catalog(), shutdown);
        beans.produce(SyntheticBeanBuildItem.configure(PoolRegistry.class)
                .scope(Singleton.class)
                .unremovable()
                .supplier(registry)
                .setRuntimeInit()
                .done());
        // What applications inject has a proxy, so that beans made while a native image is built can hold it.
        beans.produce(SyntheticBeanBuildItem.configure(Pools.class)
                .scope(ApplicationScoped.class)
                .unremovable()
                .supplier(registry)
                .setRuntimeInit()
                .done());
        for (String name : pools.catalog().names()) {
            beans.produce(SyntheticBeanBuildItem.configure(Pool.class)
                    .types(Pool.class, PoolExecutor.class, ManagedExecutor.class, ExecutorService.class, Executor.class)
                    .addQualifier(AnnotationInstance.builder(Annotations.POOL_NAME)
                            .value(name)
                            .build())
                    .scope(ApplicationScoped.class)
                    .supplier(recorder.pool(registry, name))
                    .setRuntimeInit()
                    .done());
        }
        return new RegistryBuildItem(registry);
    }

    @BuildStep
    @Record(ExecutionTime.RUNTIME_INIT)
    @Consume(SyntheticBeansRuntimeInitBuildItem.class)
    @Consume(ContextPropagationInitializedBuildItem.class)
    @Consume(LoggingSetupBuildItem.class)
    ServiceStartBuildItem start(PooledRecorder recorder, RegistryBuildItem registry) {
        recorder.start(registry.supplier);
        return new ServiceStartBuildItem("pooled");
    }

    static final class RegistryBuildItem extends SimpleBuildItem {

        private final Supplier<PoolRegistry> supplier;

        RegistryBuildItem(Supplier<PoolRegistry> supplier) {
            this.supplier = supplier;
        }
    }
}
