package dev.pooled.extensions;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.junit.QuarkusTest;
import io.quarkus.test.junit.QuarkusTestProfile;
import io.quarkus.test.junit.TestProfile;
import java.util.Map;
import org.junit.jupiter.api.Test;

@QuarkusTest
@TestProfile(ProactiveAuthenticationTest.Proactive.class)
class ProactiveAuthenticationTest extends ContextTest {

    @Test
    void aKnownIdentityCanBeReadOnAnEventLoop() {
        assertThat(get("/stage-on-event-loop", "guest").join().body()).isEqualTo("guest");
    }

    public static class Proactive implements QuarkusTestProfile {
        @Override
        public Map<String, String> getConfigOverrides() {
            return Map.of("quarkus.http.auth.proactive", "true");
        }
    }
}
