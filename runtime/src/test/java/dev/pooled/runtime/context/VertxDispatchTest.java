package dev.pooled.runtime.context;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Vertx;
import io.vertx.core.impl.ContextInternal;
import org.junit.jupiter.api.Test;

class VertxDispatchTest {

    @Test
    void itTakesTheThreadOffItsContextInThisVersionOfVertx() {
        Vertx vertx = Vertx.vertx();
        try {
            ContextInternal context = (ContextInternal) vertx.getOrCreateContext();
            context.beginDispatch();

            VertxDispatch.leaver().run();

            assertThat(Vertx.currentContext()).isNull();
            assertThat(context.beginDispatch()).as("the previous context").isNull();
            context.endDispatch(null);
        } finally {
            vertx.close().toCompletionStage().toCompletableFuture().join();
        }
    }
}
