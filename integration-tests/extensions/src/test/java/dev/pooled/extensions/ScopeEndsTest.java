package dev.pooled.extensions;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.arc.properties.IfBuildProperty;
import io.quarkus.test.junit.QuarkusTest;
import io.quarkus.test.junit.QuarkusTestProfile;
import io.quarkus.test.junit.TestProfile;
import jakarta.enterprise.context.Destroyed;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;

/** An application that observes the ends of request scopes, and not their starts. */
@QuarkusTest
@TestProfile(ScopeEndsTest.Settings.class)
class ScopeEndsTest extends Harness {

    @Test
    void theObserverHearsOfATaskThatNeverUsesItsScope() {
        ScopeEnds.THREADS.clear();

        String thread = pools.get("one").supplyAsync(Harness::thread).join();

        assertThat(ScopeEnds.THREADS).containsOnlyOnce(thread);
    }

    @Singleton
    @IfBuildProperty(name = "scope-ends.observed", stringValue = "true")
    static class ScopeEnds {
        static final Queue<String> THREADS = new ConcurrentLinkedQueue<>();

        void ended(@Observes @Destroyed(RequestScoped.class) Object event) {
            THREADS.add(thread());
        }
    }

    public static class Settings implements QuarkusTestProfile {
        @Override
        public Map<String, String> getConfigOverrides() {
            return Map.of("scope-ends.observed", "true");
        }
    }
}
