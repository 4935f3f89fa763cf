package dev.pooled.deployment;

import dev.pooled.runtime.config.PooledBuildConfig;
import dev.pooled.runtime.endpoint.EndpointRecorder;
import io.quarkus.bootstrap.classloading.QuarkusClassLoader;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.BuildSteps;
import io.quarkus.deployment.annotations.ExecutionTime;
import io.quarkus.deployment.annotations.Record;
import io.quarkus.vertx.http.deployment.spi.RouteBuildItem;
import java.util.function.BooleanSupplier;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.logging.Logger;

/** Adds {@code /q/pooled} to an application that asks for it. */
@BuildSteps(onlyIf = EndpointProcessor.IsEnabled.class)
class EndpointProcessor {

    private static final Logger LOG = Logger.getLogger(EndpointProcessor.class);

    static final class IsEnabled implements BooleanSupplier {

        private final PooledBuildConfig config;

        IsEnabled(PooledBuildConfig config) {
            this.config = config;
        }

        @Override
        public boolean getAsBoolean() {
            return config.endpointEnabled();
        }
    }

    static final class HasHttp implements BooleanSupplier {

        @Override
        public boolean getAsBoolean() {
            return QuarkusClassLoader.isClassPresentAtRuntime("io.quarkus.vertx.http.runtime.VertxHttpRecorder");
        }
    }

    @BuildStep(onlyIfNot = HasHttp.class)
    ProblemBuildItem requireHttp() {
        return new ProblemBuildItem(
                "quarkus.pooled.endpoint-enabled needs an HTTP server. Add io.quarkus:quarkus-vertx-http, or remove the key.");
    }

    /** It blocks, because it reads the stacks of threads. */
    @BuildStep(onlyIf = HasHttp.class)
    @Record(ExecutionTime.RUNTIME_INIT)
    RouteBuildItem route(EndpointRecorder recorder) {
        if (!ConfigProvider.getConfig()
                .getOptionalValue("quarkus.management.enabled", Boolean.class)
                .orElse(false)) {
            LOG.warn(
                    "/q/pooled is on the application's own port, and shows MDC values, stacks and exception messages to anyone who can reach that port. Set quarkus.management.enabled=true to move it.");
        }
        return RouteBuildItem.newManagementRoute("pooled")
                .withRequestHandler(recorder.handler())
                .asBlockingRoute()
                .displayOnNotFoundPage("Pools")
                .build();
    }
}
