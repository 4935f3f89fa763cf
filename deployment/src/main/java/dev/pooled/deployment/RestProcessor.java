package dev.pooled.deployment;

import dev.pooled.TaskRejectedException;
import dev.pooled.runtime.rest.EndpointCustomizer;
import io.quarkus.deployment.Capabilities;
import io.quarkus.deployment.Capability;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.builditem.CombinedIndexBuildItem;
import io.quarkus.resteasy.reactive.server.spi.MethodScannerBuildItem;
import io.quarkus.resteasy.reactive.server.spi.UnwrappedExceptionBuildItem;
import io.quarkus.resteasy.reactive.spi.ExceptionMapperBuildItem;
import io.smallrye.mutiny.Multi;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.MethodInfo;
import org.jboss.resteasy.reactive.server.Cancellable;
import org.jboss.resteasy.reactive.server.UnwrapException;
import org.jboss.resteasy.reactive.server.model.HandlerChainCustomizer;
import org.jboss.resteasy.reactive.server.processor.scanning.MethodScanner;

/** Fits the pools to Quarkus REST, if that is there. */
class RestProcessor {

    private static final DotName CONTINUATION = DotName.createSimple("kotlin.coroutines.Continuation");
    private static final Set<DotName> OTHER_ASYNCHRONOUS_TYPES = Set.of(
            DotName.createSimple(CompletionStage.class),
            DotName.createSimple(CompletableFuture.class),
            DotName.createSimple(Multi.class));

    private static final Set<DotName> FILTERS = Annotations.names(
            "jakarta.ws.rs.ext.Provider",
            "org.jboss.resteasy.reactive.server.ServerRequestFilter",
            "org.jboss.resteasy.reactive.server.ServerResponseFilter");

    /** With the last priority, so that a mapper of the application's wins. */
    @BuildStep
    void answerRejections(Capabilities capabilities, BuildProducer<ExceptionMapperBuildItem> mappers) {
        if (capabilities.isPresent(Capability.RESTEASY_REACTIVE)) {
            mappers.produce(new ExceptionMapperBuildItem(
                    "dev.pooled.runtime.rest.TaskRejectedMapper",
                    TaskRejectedException.class.getName(),
                    Integer.MAX_VALUE,
                    true));
        }
    }

    /**
     * For a filter that waits for a pool, since only endpoints can be wrapped. REST then looks inside what {@code join()} and
     * {@code get()} throw, if nothing maps the wrapper itself.
     */
    @BuildStep
    List<UnwrappedExceptionBuildItem> unwrapFailures(CombinedIndexBuildItem index, PoolUsersBuildItem poolUsers) {
        if (FILTERS.stream()
                .flatMap(filter -> index.getIndex().getAnnotations(filter).stream())
                .noneMatch(filter -> poolUsers.contains(Annotations.classOf(filter.target())))) {
            return List.of();
        }
        // Of two rules for one class only one applies, and that has to be the application's.
        Set<String> ruled = index.getIndex().getAnnotations(UnwrapException.class).stream()
                .flatMap(annotation -> Stream.ofNullable(annotation.value()))
                .flatMap(classes -> Stream.of(classes.asClassArray()))
                .map(type -> type.name().toString())
                .collect(Collectors.toSet());
        return Stream.of(CompletionException.class.getName(), ExecutionException.class.getName())
                .filter(wrapper -> !ruled.contains(wrapper))
                .map(UnwrappedExceptionBuildItem::new)
                .toList();
    }

    @BuildStep
    void wrapEndpoints(
            Capabilities capabilities, PoolUsersBuildItem poolUsers, BuildProducer<MethodScannerBuildItem> scanners) {
        if (capabilities.isPresent(Capability.RESTEASY_REACTIVE)) {
            scanners.produce(new MethodScannerBuildItem(new EndpointScanner(poolUsers)));
        }
    }

    private record EndpointScanner(PoolUsersBuildItem poolUsers) implements MethodScanner {

        @Override
        public List<HandlerChainCustomizer> scan(MethodInfo method, ClassInfo resource, Map<String, Object> context) {
            if (!poolUsers.contains(resource) && !poolUsers.contains(method.declaringClass())) {
                return List.of();
            }
            // A suspending function has an invocation handler of Kotlin's, and there can be only one.
            if (method.parameterTypes().stream().anyMatch(type -> type.name().equals(CONTINUATION))) {
                return List.of();
            }
            boolean returnsUni = method.returnType().name().equals(MethodRules.UNI);
            boolean decidedByApplication = Stream.of(method, method.declaringClass(), resource)
                    .anyMatch(target -> target.hasDeclaredAnnotation(Cancellable.class));
            boolean survivesHangUp = (returnsUni
                            || OTHER_ASYNCHRONOUS_TYPES.contains(
                                    method.returnType().name()))
                    && !decidedByApplication;
            return List.of(new EndpointCustomizer(survivesHangUp, returnsUni));
        }
    }
}
