package dev.pooled.deployment;

import dev.pooled.runtime.vertx.VertxClients;
import dev.pooled.runtime.vertx.VertxMdcRecorder;
import io.quarkus.bootstrap.classloading.QuarkusClassLoader;
import io.quarkus.deployment.IsDevelopment;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.BuildSteps;
import io.quarkus.deployment.annotations.Consume;
import io.quarkus.deployment.annotations.ExecutionTime;
import io.quarkus.deployment.annotations.Record;
import io.quarkus.deployment.builditem.LaunchModeBuildItem;
import io.quarkus.deployment.builditem.ServiceStartBuildItem;
import io.quarkus.deployment.builditem.ShutdownContextBuildItem;
import io.quarkus.deployment.builditem.ShutdownListenerBuildItem;
import io.quarkus.deployment.builditem.nativeimage.ReflectiveFieldBuildItem;
import io.quarkus.dev.spi.DevModeType;
import java.util.function.BooleanSupplier;

/** Fits the pools to Vert.x, in an application that has it. */
@BuildSteps(onlyIf = VertxProcessor.HasVertx.class)
class VertxProcessor {

    static final class HasVertx implements BooleanSupplier {
        @Override
        public boolean getAsBoolean() {
            return QuarkusClassLoader.isClassPresentAtRuntime("io.quarkus.vertx.core.runtime.VertxMDC");
        }
    }

    /** In dev mode the HTTP verticles outlive the application. */
    @BuildStep(onlyIfNot = IsDevelopment.class)
    void keepClientsOpen(
            PoolUsersBuildItem poolUsers,
            BuildProducer<ShutdownListenerBuildItem> listeners,
            BuildProducer<ReflectiveFieldBuildItem> reflection) {
        if (!poolUsers.isEmpty()) {
            listeners.produce(new ShutdownListenerBuildItem(new VertxClients()));
            reflection.produce(QuarkusVersions.requireField(
                    "io.vertx.core.impl.CloseFuture", VertxClients.CLIENTS_FIELD, "java.util.Map"));
        }
    }

    @BuildStep(onlyIf = IsDevelopment.class)
    @Record(ExecutionTime.RUNTIME_INIT)
    void publishMdc(VertxMdcRecorder recorder) {
        recorder.publish();
    }

    @BuildStep
    @Record(ExecutionTime.STATIC_INIT)
    void restoreMdc(LaunchModeBuildItem launch, VertxMdcRecorder recorder, ShutdownContextBuildItem shutdown) {
        if (isTestBesideDevMode(launch)) {
            recorder.restoreAtEnd(shutdown);
        }
    }

    @BuildStep
    @Record(ExecutionTime.RUNTIME_INIT)
    @Consume(ServiceStartBuildItem.class)
    void shareMdc(LaunchModeBuildItem launch, VertxMdcRecorder recorder) {
        if (isTestBesideDevMode(launch)) {
            recorder.share();
        }
    }

    private static boolean isTestBesideDevMode(LaunchModeBuildItem launch) {
        return launch.getAuxiliaryDevModeType()
                .filter(DevModeType.LOCAL::equals)
                .isPresent();
    }
}
