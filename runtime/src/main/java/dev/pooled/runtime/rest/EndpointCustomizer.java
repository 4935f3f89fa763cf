package dev.pooled.runtime.rest;

import dev.pooled.runtime.base.Failures;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jboss.resteasy.reactive.common.model.ResourceClass;
import org.jboss.resteasy.reactive.server.handlers.CompletionStageResponseHandler;
import org.jboss.resteasy.reactive.server.handlers.InvocationHandler;
import org.jboss.resteasy.reactive.server.model.HandlerChainCustomizer;
import org.jboss.resteasy.reactive.server.model.ServerResourceMethod;
import org.jboss.resteasy.reactive.server.spi.EndpointInvoker;
import org.jboss.resteasy.reactive.server.spi.ServerRestHandler;

/**
 * Wraps the call of a Quarkus REST endpoint that may use a pool.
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
                throw Failures.<Exception>rethrow(
                        WrappedFailures.ofCurrentRequest().unwrap(wrapper));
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
}
