package dev.pooled.extensions;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pooled.Outcome;
import dev.pooled.PoolKey;
import dev.pooled.PoolStats;
import dev.pooled.Pooled;
import io.quarkus.arc.InterceptionProxy;
import io.quarkus.security.ForbiddenException;
import io.quarkus.security.identity.CurrentIdentityAssociation;
import io.quarkus.security.identity.SecurityIdentity;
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
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.microprofile.faulttolerance.Fallback;
import org.eclipse.microprofile.faulttolerance.Retry;
import org.jboss.logmanager.MDC;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.Mockito;

@QuarkusTest
class AsynchronousInterceptorsTest extends Harness {

    @Inject
    Flaky flaky;

    @Inject
    Vault vault;

    @Inject
    Hopeless hopeless;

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

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFallbackAfterRetriesHasTheCallsContext(boolean uni) {
        identity.setIdentity(Users.named("ann"));

        assertThat(
                        uni
                                ? hopeless.uni().subscribeAsCompletionStage()
                                : hopeless.stage().toCompletableFuture())
                .succeedsWithin(PATIENCE)
                .isEqualTo("ann");
    }

    @Test
    void eachAttemptPassesTheSecurityCheckAnewAndADenialEndsTheTask() {
        AtomicBoolean isAdmin = new AtomicBoolean(true);
        SecurityIdentity demoted = Mockito.spy(Users.named("ann"));
        Mockito.doAnswer(call -> isAdmin.get()).when(demoted).hasRole("admin");
        identity.setIdentity(demoted);
        long retries = pools.get("two").stats().retries();

        CompletionStage<Void> call = vault.retried(() -> {
            assertThat(isAdmin.getAndSet(false)).isTrue();
            throw new IllegalStateException();
        });

        assertThat(call).failsWithin(PATIENCE).withThrowableThat().withCauseInstanceOf(ForbiddenException.class);
        assertThat(pools.get("two").stats().retries()).isEqualTo(retries + 1);
    }

    @Test
    void theTasksOfOneKeyEachHaveTheirOwnCallersContext() {
        List<CompletableFuture<String>> seen = new ArrayList<>();
        for (String user : List.of("ann", "bob", "cy")) {
            identity.setIdentity(Users.named(user));
            seen.add(hopeless.userAtSecondAttempt("same key", new AtomicBoolean()));
        }

        assertThat(seen).map(CompletableFuture::join).containsExactly("ann", "bob", "cy");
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

    @Singleton
    static class Hopeless {

        @Inject
        CurrentIdentityAssociation identity;

        @Pooled
        @Retry(maxRetries = 1, jitter = 0, delay = 1)
        @Fallback(fallbackMethod = "user")
        CompletionStage<String> stage() {
            throw new IllegalStateException();
        }

        @Pooled
        @Retry(maxRetries = 1, jitter = 0, delay = 1)
        @Fallback(fallbackMethod = "userAsUni")
        Uni<String> uni() {
            throw new IllegalStateException();
        }

        @Pooled(value = "two", attempts = 2)
        CompletableFuture<String> userAtSecondAttempt(@PoolKey String key, AtomicBoolean tried) {
            if (!tried.getAndSet(true)) {
                identity.setIdentity(Users.named("vandal"));
                throw new IllegalStateException();
            }
            return user().toCompletableFuture();
        }

        CompletionStage<String> user() {
            return completedFuture(identity.getIdentity().getPrincipal().getName());
        }

        Uni<String> userAsUni() {
            return Uni.createFrom().completionStage(user());
        }
    }

    public static class Vault {

        @Pooled(value = "two", attempts = 5)
        @RolesAllowed("admin")
        public CompletionStage<Void> retried(Runnable body) {
            body.run();
            return null;
        }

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
