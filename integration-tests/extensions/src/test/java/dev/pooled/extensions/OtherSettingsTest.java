package dev.pooled.extensions;

import static org.assertj.core.api.Assertions.assertThat;

import io.opentelemetry.api.baggage.Baggage;
import io.opentelemetry.context.Scope;
import io.quarkus.test.junit.QuarkusTest;
import io.quarkus.test.junit.QuarkusTestProfile;
import io.quarkus.test.junit.TestProfile;
import jakarta.inject.Inject;
import java.util.Map;
import org.junit.jupiter.api.Test;

@QuarkusTest
@TestProfile(OtherSettingsTest.Settings.class)
class OtherSettingsTest extends Harness {

    @Inject
    Witness witness;

    @Test
    void aPropagatedIdentityReachesNestedAndSecuredTasks() {
        assertThat(get("/admin", "admin").join().statusCode()).isEqualTo(200);
        assertThat(get("/admin", "guest").join().statusCode()).isEqualTo(403);

        get("/worker/NESTED/propagated", "ann").join();
        eventually(() -> assertThat(witness.seen.get("propagated")).startsWith("ann "));
    }

    @Test
    void baggageIsCarriedWithTracesOff() {
        try (Scope scope = Baggage.builder().put("plan", "gold").build().makeCurrent()) {
            assertThat(pools.get("one")
                            .supplyAsync(() -> Baggage.current().getEntryValue("plan"))
                            .join())
                    .isEqualTo("gold");
        }
    }

    public static class Settings implements QuarkusTestProfile {

        @Override
        public Map<String, String> getConfigOverrides() {
            return Map.of(
                    "quarkus.http.auth.propagate-security-identity", "true", "quarkus.otel.traces.enabled", "false");
        }
    }
}
