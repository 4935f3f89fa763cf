package dev.pooled.extensions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pooled.Outcome;
import dev.pooled.PoolStats;
import dev.pooled.Pooled;
import io.quarkus.arc.InterceptionProxy;
import io.quarkus.security.ForbiddenException;
import io.quarkus.security.identity.CurrentIdentityAssociation;
import io.quarkus.test.junit.QuarkusTest;
import io.smallrye.mutiny.Uni;
import jakarta.annotation.security.RolesAllowed;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.microprofile.faulttolerance.Retry;
import org.jboss.logmanager.MDC;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@QuarkusTest
class AsynchronousInterceptorsTest extends Harness {

    @Inject
    Flaky flaky;

    @Inject
    Vault vault;

    @Inject
    CurrentIdentityAssociation identity;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void retriesRunOnThePoolWithTheCallsContextAndCountAsOneTask(boolean uni) {
        PoolStats before = pools.get("two").stats();
        List<String> attempts = new CopyOnWriteArrayList<>();
        List<CompletableFuture<?>> calls = new ArrayList<>();
        for (int i = 0; i < 60; i++) {
            String id = "call " + i;
            AtomicInteger count = new AtomicInteger();
            Runnable body = () -> {
                attempts.add(thread() + " " + id.equals(MDC.get("request")));
                if (count.incrementAndGet() < 3) {
                    throw new IllegalStateException("not yet");
                }
            };
            MDC.put("request", id);
            calls.add(
                    uni
                            ? flaky.uni(body).subscribeAsCompletionStage()
                            : flaky.stage(body).toCompletableFuture());
        }
        MDC.remove("request");

        assertThat(calls).allSatisfy(call -> assertThat(call).succeedsWithin(PATIENCE));
        assertThat(attempts).hasSize(180).allMatch(attempt -> attempt.matches("two-task-worker-\\d+ true"));
        assertThat(pools.get("two").stats().submitted()).isEqualTo(before.submitted() + 60);
        assertThat(pools.get("two").stats().count(Outcome.FAILED)).isEqualTo(before.count(Outcome.FAILED));
    }

    @Test
    void everySubscriptionToAnInterceptionProxyIsChecked() {
        identity.setIdentity(Users.named("guest"));
        Uni<String> denied = vault.secret();
        identity.setIdentity(Users.named("admin"));
        Uni<String> allowed = vault.secret();

        for (int i = 0; i < 2; i++) {
            assertThatThrownBy(() -> denied.await().atMost(PATIENCE)).isInstanceOf(ForbiddenException.class);
            assertThat(allowed.await().atMost(PATIENCE)).isEqualTo("secret");
        }
    }

    @Test
    void aSecuredMethodMayReturnNull() {
        identity.setIdentity(Users.named("admin"));

        assertThat(vault.noStage().toCompletableFuture().join()).isNull();
        assertThat(vault.noUni().await().atMost(PATIENCE)).isNull();
    }

    @Singleton
    @Pooled("two")
    @Retry(jitter = 0, delay = 1)
    static class Flaky {

        public CompletionStage<Void> stage(Runnable body) {
            body.run();
            return null;
        }

        public Uni<Void> uni(Runnable body) {
            return Uni.createFrom().voidItem().invoke(body);
        }
    }

    @io.quarkus.arc.Unremovable
    public static class Vault {

        @Pooled
        @RolesAllowed("admin")
        public Uni<String> secret() {
            return Uni.createFrom().item("secret");
        }

        @Pooled
        @RolesAllowed("admin")
        public CompletionStage<String> noStage() {
            return null;
        }

        @Pooled
        @RolesAllowed("admin")
        public Uni<String> noUni() {
            return null;
        }
    }

    @Singleton
    static class Vaults {

        @Produces
        @Singleton
        Vault vault(InterceptionProxy<Vault> proxy) {
            return proxy.create(new Vault());
        }
    }
}
