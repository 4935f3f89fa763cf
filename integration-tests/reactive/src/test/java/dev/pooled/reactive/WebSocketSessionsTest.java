package dev.pooled.reactive;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Pooled;
import io.quarkus.test.QuarkusUnitTest;
import io.quarkus.test.common.http.TestHTTPResource;
import io.quarkus.websockets.next.OnTextMessage;
import io.quarkus.websockets.next.WebSocket;
import io.quarkus.websockets.next.WebSocketConnection;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.context.SessionScoped;
import jakarta.inject.Inject;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class WebSocketSessionsTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = new QuarkusUnitTest()
            .withApplicationRoot(jar -> jar.addClass(Client.class))
            .withConfigurationResource("reactive.properties");

    @TestHTTPResource
    URI server;

    @SessionScoped
    static class Count {
        private int messages;

        int next() {
            return ++messages;
        }
    }

    @WebSocket(path = "/count")
    public static class Counter {

        @Inject
        Count count;

        @Inject
        WebSocketConnection connection;

        @OnTextMessage
        @Pooled
        Uni<String> count(String text) {
            return Uni.createFrom().item(count.next() + (connection.isOpen() ? " open" : " closed"));
        }
    }

    @Test
    void tasksShareTheBeansOfTheirConnection() throws InterruptedException {
        Client one = new Client(server, "/count");
        Client other = new Client(server, "/count");

        assertThat(List.of(one.ask("a"), one.ask("b"), other.ask("c"))).containsExactly("1 open", "2 open", "1 open");
    }
}
