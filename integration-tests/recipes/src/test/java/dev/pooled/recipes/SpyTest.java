package dev.pooled.recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;

import dev.pooled.Pooled;
import dev.pooled.Pools;
import dev.pooled.RetryAfterException;
import io.quarkus.test.junit.QuarkusTest;
import io.quarkus.test.junit.mockito.InjectSpy;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import org.junit.jupiter.api.Test;

@QuarkusTest
class SpyTest {

    @ApplicationScoped
    static class Mailer {

        @Pooled(value = "email", durable = true)
        void send(String address) {
            connect();
        }

        void connect() {}
    }

    @InjectSpy
    Mailer mailer;

    @Inject
    Pools pools;

    @Test
    void aSpyCountsACallOnceAndSeesEachAttempt() {
        doThrow(new RetryAfterException(Duration.ofMillis(200)))
                .doNothing()
                .when(mailer)
                .connect();

        mailer.send("a@example.com");

        assertThat(pools.awaitIdle(Duration.ofSeconds(60))).isTrue();
        verify(mailer).send("a@example.com");
        verify(mailer, times(2)).connect();
    }
}
