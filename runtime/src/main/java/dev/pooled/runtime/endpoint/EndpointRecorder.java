package dev.pooled.runtime.endpoint;

import dev.pooled.runtime.pool.PoolRegistry;
import io.quarkus.arc.Arc;
import io.quarkus.runtime.annotations.Recorder;
import io.vertx.core.Handler;
import io.vertx.ext.web.RoutingContext;

/** The build's way to the endpoint. Builds with no Vert.x load this class too, so its code must convert no type of Vert.x's. */
@Recorder
public class EndpointRecorder {

    public Handler<RoutingContext> handler() {
        return PoolsEndpoint.of(() -> Arc.container().select(PoolRegistry.class).get());
    }
}
