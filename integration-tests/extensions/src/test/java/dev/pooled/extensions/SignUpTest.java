package dev.pooled.extensions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.verify;

import dev.pooled.Pooled;
import dev.pooled.Pools;
import io.quarkus.test.InjectMock;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The manual's recipe for testing an application. */
@QuarkusTest
class SignUpTest {

    @Inject
    SignUps signUps;

    @Inject
    Pools pools;

    @InjectMock
    MailGateway gateway;

    @Test
    void sendsAWelcomeMail() {
        signUps.welcome("new@example.com");

        assertThat(pools.awaitIdle(Duration.ofSeconds(30))).isTrue();
        verify(gateway).send("new@example.com");
    }

    @ApplicationScoped
    static class SignUps {
        @Inject
        MailGateway gateway;

        @Pooled
        void welcome(String address) {
            gateway.send(address);
        }
    }

    @ApplicationScoped
    public static class MailGateway {
        public void send(String address) {
            throw new IllegalStateException("Tests send no mail");
        }
    }
}
