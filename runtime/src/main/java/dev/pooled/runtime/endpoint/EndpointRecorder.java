package dev.pooled.runtime.endpoint;

import dev.pooled.Pools;
import io.quarkus.arc.Arc;
import io.quarkus.runtime.annotations.Recorder;
import io.vertx.core.Handler;
import io.vertx.ext.web.RoutingContext;

/** The build's way to the endpoint. It is a recorder of its own, since it loads only with Vert.x. */
@Recorder
public class EndpointRecorder {

    public Handler<RoutingContext> handler() {
        return new PoolsEndpoint(() -> Arc.container().select(Pools.class).get());
    }
}
