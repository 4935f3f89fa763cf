package dev.pooled.reactive;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Pooled;
import io.quarkus.test.QuarkusUnitTest;
import io.quarkus.test.common.http.TestHTTPResource;
import io.quarkus.websockets.next.OnClose;
import io.quarkus.websockets.next.OnTextMessage;
import io.quarkus.websockets.next.WebSocket;
import io.quarkus.websockets.next.WebSocketConnection;
import jakarta.inject.Inject;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class WebSocketsTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = new QuarkusUnitTest()
            .withApplicationRoot(jar -> jar.addClass(Client.class))
            .withConfigurationResource("reactive.properties");

    @TestHTTPResource
    URI server;

    @Inject
    Room room;

    @WebSocket(path = "/rooms/{room}")
    public static class Room {

        final CountDownLatch closed = new CountDownLatch(1);
        final CompletableFuture<String> farewell = new CompletableFuture<>();

        @Inject
        WebSocketConnection connection;

        @OnTextMessage
        void read(String text) {
            if (text.equals("bye")) {
                noteFarewell();
            } else {
                answer(text);
            }
        }

        @Pooled
        void answer(String text) {
            connection.sendTextAndAwait(text + " in " + connection.pathParam("room"));
        }

        @Pooled
        void noteFarewell() {
            try {
                closed.await();
                farewell.complete(connection.pathParam("room"));
            } catch (InterruptedException | RuntimeException e) {
                farewell.completeExceptionally(e);
            }
        }

        @OnClose
        void close() {
            if (connection.pathParam("room").equals("hall")) {
                closed.countDown();
            }
        }
    }

    @Test
    void eachTaskHasItsCallersConnection() throws InterruptedException {
        Client red = new Client(server, "/rooms/red");
        Client blue = new Client(server, "/rooms/blue");

        assertThat(List.of(red.ask("a"), blue.ask("b"), red.ask("c")))
                .containsExactly("a in red", "b in blue", "c in red");
    }

    @Test
    void itStillHasThatWhenTheClientHasGone() {
        new Client(server, "/rooms/hall").sendAndClose("bye");

        assertThat(room.farewell.join()).isEqualTo("hall");
    }
}
