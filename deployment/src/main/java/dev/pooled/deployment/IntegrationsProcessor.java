package dev.pooled.deployment;

import dev.pooled.TaskRejectedException;
import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.metrics.MetricsCapabilityBuildItem;
import io.quarkus.resteasy.reactive.server.spi.UnwrappedExceptionBuildItem;
import io.quarkus.resteasy.reactive.spi.ExceptionMapperBuildItem;
import io.quarkus.runtime.metrics.MetricsFactory;
import io.quarkus.smallrye.health.deployment.spi.HealthBuildItem;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;

/** Switches each integration on if its extension is there. They are named as strings, since they load only if it is. */
class IntegrationsProcessor {

    private static final String RUNTIME = "dev.pooled.runtime.";

    private static final Map<String, String> BEANS_BY_CAPABILITY = Map.of(
            Capability.SECURITY, "context.IdentityCarrier",
            Capability.OPENTELEMETRY_TRACER, "context.TraceCarrier",
            Capability.TRANSACTIONS, "context.JtaTransactions",
            Capability.VERTX, "context.VertxEventLoops");

    @BuildStep
    void context(Capabilities capabilities, BuildProducer<AdditionalBeanBuildItem> beans) {
        BEANS_BY_CAPABILITY.forEach((capability, bean) -> {
            if (capabilities.isPresent(capability)) {
                beans.produce(AdditionalBeanBuildItem.unremovableOf(RUNTIME + bean));
            }
        });
    }

    @BuildStep
    void meters(Optional<MetricsCapabilityBuildItem> metrics, BuildProducer<AdditionalBeanBuildItem> beans) {
        if (metrics.filter(present -> present.metricsSupported(MetricsFactory.MICROMETER))
                .isPresent()) {
            beans.produce(AdditionalBeanBuildItem.unremovableOf(RUNTIME + "micrometer.PoolMeters"));
        }
    }

    /** With the last priority, so that a mapper of the application's wins. */
    @BuildStep
    void rest(
            Capabilities capabilities,
            BuildProducer<ExceptionMapperBuildItem> mappers,
            BuildProducer<UnwrappedExceptionBuildItem> wrappers) {
        if (capabilities.isPresent(Capability.RESTEASY_REACTIVE)) {
            mappers.produce(new ExceptionMapperBuildItem(
                    RUNTIME + "rest.TaskRejectedMapper",
                    TaskRejectedException.class.getName(),
                    Integer.MAX_VALUE,
                    true));
            // What join() and get() throw. REST looks inside these only if nothing maps the wrapper itself.
            wrappers.produce(new UnwrappedExceptionBuildItem(CompletionException.class));
            wrappers.produce(new UnwrappedExceptionBuildItem(ExecutionException.class));
        }
    }

    @BuildStep
    HealthBuildItem health() {
        return new HealthBuildItem(RUNTIME + "health.PoolsHealthCheck", true);
    }
}
