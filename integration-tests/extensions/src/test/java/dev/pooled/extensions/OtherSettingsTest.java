package dev.pooled.extensions;

import static org.assertj.core.api.Assertions.assertThat;

import io.opentelemetry.api.baggage.Baggage;
import io.opentelemetry.context.Scope;
import io.quarkus.arc.properties.IfBuildProperty;
import io.quarkus.test.junit.QuarkusTest;
import io.quarkus.test.junit.QuarkusTestProfile;
import io.quarkus.test.junit.TestProfile;
import jakarta.enterprise.context.Initialized;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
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

    @Test
    void anObserverOfRequestScopesHearsOfATaskThatNeverUsesItsOwn() {
        ScopeStarts.THREADS.clear();

        String thread = pools.get("one").supplyAsync(Harness::thread).join();

        assertThat(ScopeStarts.THREADS).containsOnlyOnce(thread);
    }

    @Singleton
    @IfBuildProperty(name = "scopes.observed", stringValue = "true")
    static class ScopeStarts {

        static final Queue<String> THREADS = new ConcurrentLinkedQueue<>();

        void started(@Observes @Initialized(RequestScoped.class) Object event) {
            THREADS.add(thread());
        }
    }

    public static class Settings implements QuarkusTestProfile {

        @Override
        public Map<String, String> getConfigOverrides() {
            return Map.of(
                    "quarkus.http.auth.propagate-security-identity",
                    "true",
                    "quarkus.otel.traces.enabled",
                    "false",
                    "scopes.observed",
                    "true");
        }
    }
}
