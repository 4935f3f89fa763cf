package dev.pooled.extensions;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.arc.Arc;
import io.quarkus.test.junit.QuarkusTest;
import io.quarkus.test.junit.QuarkusTestProfile;
import io.quarkus.test.junit.TestProfile;
import jakarta.inject.Inject;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jboss.logmanager.MDC;
import org.junit.jupiter.api.Test;

/** With this setting, Quarkus keeps request scopes in a thread local although Vert.x is there. */
@QuarkusTest
@TestProfile(ThreadLocalScopesTest.Settings.class)
class ThreadLocalScopesTest extends Harness {

    @Inject
    Tenant tenant;

    @Test
    void aTaskHasAScopeAndAStageLeavesItsCallersAlone() {
        tenant.set("mine");
        CompletableFuture<Boolean> active = pools.get("one")
                .supplyAsync(() -> Arc.container().requestContext().isActive());

        assertThat(active.join()).isTrue();
        active.thenRun(() -> {
                    MDC.put("used", "now");
                    tenant.set("the stage's");
                })
                .join();
        assertThat(tenant.name()).isEqualTo("mine");
    }

    public static class Settings implements QuarkusTestProfile {

        @Override
        public Map<String, String> getConfigOverrides() {
            return Map.of("quarkus.vertx.customize-arc-context", "false");
        }
    }
}
