package dev.pooled.deployment;

import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.arc.deployment.BeanArchiveIndexBuildItem;
import io.quarkus.bootstrap.classloading.QuarkusClassLoader;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.metrics.MetricsCapabilityBuildItem;
import io.quarkus.runtime.metrics.MetricsFactory;
import io.quarkus.smallrye.health.deployment.spi.HealthBuildItem;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Switches each integration on if its extension is there. They are named as strings, since they load only if it is. */
class IntegrationsProcessor {

    private static final String RUNTIME = "dev.pooled.runtime.";

    /** Each bean, with the capabilities that it needs. Only tasks make use of these. */
    private static final Map<String, List<String>> FOR_TASKS = Map.of(
            "context.IdentityCarrier",
            List.of(Capability.SECURITY),
            "context.JtaTransactions",
            List.of(Capability.TRANSACTIONS),
            "context.AgroalConnections",
            List.of(Capability.TRANSACTIONS, Capability.AGROAL),
            "context.HibernateReactiveTransactions",
            List.of(Capability.HIBERNATE_REACTIVE),
            "context.WebSocketCarrier",
            List.of(Capability.WEBSOCKETS_NEXT),
            "vertx.VertxContexts",
            List.of(Capability.VERTX),
            "rest.ClassicHeadersCarrier",
            List.of(Capability.RESTEASY));

    /** These affect other code too, so an application that uses no pool does not get them. */
    private static final Map<String, List<String>> FOR_CALLERS = Map.of(
            "context.JtaSharedThreads",
            List.of(Capability.TRANSACTIONS),
            "rest.HeadersCarrier",
            List.of(Capability.RESTEASY_REACTIVE, Capability.REST_CLIENT_REACTIVE),
            "rest.HeadersCarrier$CarriedHeaders",
            List.of(Capability.RESTEASY_REACTIVE, Capability.REST_CLIENT_REACTIVE),
            "lifecycle.ScheduledJobs",
            List.of(Capability.SCHEDULER),
            "messaging.ChannelGates",
            List.of(Capability.MESSAGING),
            "messaging.ChannelGates$AtPublisher",
            List.of(Capability.MESSAGING),
            "messaging.ChannelGates$AtSubscriber",
            List.of(Capability.MESSAGING),
            "messaging.EventBusRelay",
            List.of(Capability.MESSAGING),
            "grpc.GrpcCalls$Innermost",
            List.of(Capability.GRPC),
            "grpc.GrpcCalls$AroundExceptionHandler",
            List.of(Capability.GRPC));

    @BuildStep
    void beans(Capabilities capabilities, PoolUsersBuildItem poolUsers, BuildProducer<AdditionalBeanBuildItem> beans) {
        BiConsumer<String, List<String>> addIfAble = (bean, needed) -> {
            if (needed.stream().allMatch(capabilities::isPresent)) {
                beans.produce(AdditionalBeanBuildItem.unremovableOf(RUNTIME + bean));
            }
        };
        FOR_TASKS.forEach(addIfAble);
        if (!poolUsers.isEmpty()) {
            FOR_CALLERS.forEach(addIfAble);
        }
        // With traces off OpenTelemetry has no capability, but it still propagates the baggage.
        if (QuarkusClassLoader.isClassPresentAtRuntime("io.quarkus.opentelemetry.runtime.QuarkusContextStorage")) {
            beans.produce(AdditionalBeanBuildItem.unremovableOf(RUNTIME + "context.TraceCarrier"));
        }
    }

    /** It sends any other result as JSON, which for a future is that of the future itself. */
    @BuildStep
    void checkWebSocketCallbacks(
            BeanArchiveIndexBuildItem archive, PoolUsersBuildItem poolUsers, BuildProducer<ProblemBuildItem> problems) {
        Stream.of("OnOpen", "OnTextMessage", "OnBinaryMessage", "OnError")
                .flatMap(callback ->
                        archive.getIndex().getAnnotations("io.quarkus.websockets.next." + callback).stream())
                .map(callback -> callback.target().asMethod())
                .filter(method ->
                        MethodRules.FUTURES.contains(method.returnType().name())
                                && poolUsers.contains(method.declaringClass()))
                .forEach(
                        method -> problems.produce(
                                new ProblemBuildItem(
                                        Annotations.nameOf(method)
                                                + " would send the future itself, because WebSockets Next does not wait for one. Return Uni.")));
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
