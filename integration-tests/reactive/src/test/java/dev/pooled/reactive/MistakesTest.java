package dev.pooled.reactive;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Pooled;
import io.quarkus.hibernate.reactive.panache.common.WithTransaction;
import io.quarkus.test.QuarkusUnitTest;
import io.quarkus.websockets.next.OnTextMessage;
import io.quarkus.websockets.next.WebSocket;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MistakesTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = new QuarkusUnitTest()
            .withEmptyApplication()
            .assertException(failure -> assertThat(failure)
                    .hasMessageContainingAll(
                            "has 3 problems",
                            "Socket#echo would send the future itself, because WebSockets Next does not wait for one. Return Uni.",
                            "OnMethod#save conflicts with @WithTransaction",
                            "OnClass#save conflicts with @WithTransaction"));

    @ApplicationScoped
    static class OnMethod {

        @Pooled
        @WithTransaction
        Uni<Void> save() {
            return null;
        }
    }

    @ApplicationScoped
    @WithTransaction
    static class OnClass {

        @Pooled
        Uni<Void> save() {
            return null;
        }

        /** The class's annotation applies only to methods that return a {@code Uni}. */
        @Pooled
        void log() {}
    }

    @WebSocket(path = "/")
    public static class Socket {
        @OnTextMessage
        @Pooled
        public CompletionStage<String> echo(String text) {
            return null;
        }
    }

    @Test
    void eachFailsTheBuild() {
        throw new AssertionError("The build should have failed");
    }
}
