package dev.pooled.deployment;

import dev.pooled.runtime.vertx.VertxClients;
import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.bootstrap.classloading.QuarkusClassLoader;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.IsDevelopment;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.builditem.ShutdownListenerBuildItem;
import io.quarkus.deployment.builditem.nativeimage.ReflectiveFieldBuildItem;
import io.quarkus.deployment.metrics.MetricsCapabilityBuildItem;
import io.quarkus.runtime.metrics.MetricsFactory;
import io.quarkus.smallrye.health.deployment.spi.HealthBuildItem;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Switches each integration on if its extension is there. They are named as strings, since they load only if it is. */
class IntegrationsProcessor {

    private static final String RUNTIME = "dev.pooled.runtime.";

    /** Each bean, with the capabilities that it needs. */
    private static final Map<String, List<String>> BEANS = Map.of(
            "context.IdentityCarrier",
            List.of(Capability.SECURITY),
            "context.JtaTransactions",
            List.of(Capability.TRANSACTIONS),
            "vertx.VertxContexts",
            List.of(Capability.VERTX),
            "rest.HeadersCarrier",
            List.of(Capability.RESTEASY_REACTIVE, Capability.REST_CLIENT_REACTIVE),
            "rest.HeadersCarrier$CarriedHeaders",
            List.of(Capability.RESTEASY_REACTIVE, Capability.REST_CLIENT_REACTIVE),
            "rest.ClassicHeadersCarrier",
            List.of(Capability.RESTEASY),
            "lifecycle.ScheduledJobs",
            List.of(Capability.SCHEDULER),
            "messaging.DrainingChannels",
            List.of(Capability.MESSAGING),
            "messaging.DrainingChannels$AtSource",
            List.of(Capability.MESSAGING),
            "messaging.DrainingChannels$AtSubscriber",
            List.of(Capability.MESSAGING));

    @BuildStep
    void beans(Capabilities capabilities, BuildProducer<AdditionalBeanBuildItem> beans) {
        BEANS.forEach((bean, needed) -> {
            if (needed.stream().allMatch(capabilities::isPresent)) {
                beans.produce(AdditionalBeanBuildItem.unremovableOf(RUNTIME + bean));
            }
        });
        // With traces off OpenTelemetry has no capability, but it still propagates the baggage.
        if (QuarkusClassLoader.isClassPresentAtRuntime("io.quarkus.opentelemetry.runtime.QuarkusContextStorage")) {
            beans.produce(AdditionalBeanBuildItem.unremovableOf(RUNTIME + "context.TraceCarrier"));
        }
    }

    /** In dev mode the HTTP verticles outlive the application. */
    @BuildStep(onlyIfNot = IsDevelopment.class)
    void keepClientsOpen(
            Capabilities capabilities,
            BuildProducer<ShutdownListenerBuildItem> listeners,
            BuildProducer<ReflectiveFieldBuildItem> reflection) {
        if (capabilities.isPresent(Capability.VERTX)) {
            listeners.produce(new ShutdownListenerBuildItem(new VertxClients()));
            reflection.produce(new ReflectiveFieldBuildItem(
                    getClass().getName(), "io.vertx.core.impl.CloseFuture", VertxClients.CLIENTS_FIELD));
        }
    }

    @BuildStep
    void meters(Optional<MetricsCapabilityBuildItem> metrics, BuildProducer<AdditionalBeanBuildItem> beans) {
        if (hasMicrometer(metrics)) {
            beans.produce(AdditionalBeanBuildItem.unremovableOf(RUNTIME + "micrometer.PoolMeters"));
        }
    }

    static boolean hasMicrometer(Optional<MetricsCapabilityBuildItem> metrics) {
        return metrics.filter(present -> present.metricsSupported(MetricsFactory.MICROMETER))
                .isPresent();
    }

    @BuildStep
    HealthBuildItem health() {
        return new HealthBuildItem(RUNTIME + "health.PoolsHealthCheck", true);
    }
}
