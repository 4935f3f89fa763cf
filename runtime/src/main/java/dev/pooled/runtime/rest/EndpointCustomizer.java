package dev.pooled.runtime.rest;

import dev.pooled.TaskRejectedException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jboss.resteasy.reactive.common.model.ResourceClass;
import org.jboss.resteasy.reactive.server.core.CurrentRequestManager;
import org.jboss.resteasy.reactive.server.core.RuntimeExceptionMapper;
import org.jboss.resteasy.reactive.server.handlers.CompletionStageResponseHandler;
import org.jboss.resteasy.reactive.server.handlers.InvocationHandler;
import org.jboss.resteasy.reactive.server.model.HandlerChainCustomizer;
import org.jboss.resteasy.reactive.server.model.ServerResourceMethod;
import org.jboss.resteasy.reactive.server.spi.EndpointInvoker;
import org.jboss.resteasy.reactive.server.spi.ServerRestHandler;

/**
 * Wraps the call of each Quarkus REST endpoint, since any of them may use a pool.
 *
 * @param survivesHangUp whether the endpoint returns a stage, {@code Uni} or {@code Multi}, and leaves it to the defaults what a closed
 *     connection does to that
 */
public record EndpointCustomizer(boolean survivesHangUp, boolean returnsUni) implements HandlerChainCustomizer {

    @Override
    public ServerRestHandler alternateInvocationHandler(EndpointInvoker endpoint) {
        return new InvocationHandler((instance, parameters) -> {
            try {
                Object result = endpoint.invoke(instance, parameters);
                return survivesHangUp ? PendingResponse.of(result) : result;
            } catch (CompletionException | ExecutionException wrapper) {
                throw wrapper.getCause() instanceof TaskRejectedException rejection && !isMapped(wrapper)
                        ? rejection
                        : wrapper;
            }
        });
    }

    /** A {@link PendingResponse} is a stage, whatever the endpoint has returned. */
    @Override
    public List<ServerRestHandler> handlers(Phase phase, ResourceClass resource, ServerResourceMethod method) {
        if (phase != Phase.AFTER_METHOD_INVOKE || !survivesHangUp || !returnsUni) {
            return List.of();
        }
        CompletionStageResponseHandler handler = new CompletionStageResponseHandler();
        handler.setCancellable(true);
        return List.of(handler);
    }

    /** Whether the application maps this very class. A mapper of all exceptions must not hide the rejection. */
    private static boolean isMapped(Exception wrapper) {
        Map<?, ?> ofResource = CurrentRequestManager.get().getTarget().getClassExceptionMappers();
        return RuntimeExceptionMapper.getMappers().containsKey(wrapper.getClass())
                || (ofResource != null && ofResource.containsKey(wrapper.getClass()));
    }
}
