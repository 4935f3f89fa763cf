package dev.pooled.shop.probes;

import dev.pooled.Pooled;
import dev.pooled.RunAt;
import io.quarkus.security.identity.SecurityIdentity;
import jakarta.annotation.security.RolesAllowed;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A durable method whose arguments need reflection. */
@Singleton
class StoredWork {

    record Item(String name, LocalDate day) {}

    record Page<T>(List<T> items) {}

    final CompletableFuture<String> seen = new CompletableFuture<>();
    private final SecurityIdentity identity;

    StoredWork(SecurityIdentity identity) {
        this.identity = identity;
    }

    @Pooled(durable = true)
    @RolesAllowed("admin")
    void take(Page<Item> page, int[] numbers, @Nullable String nothing, @RunAt Duration wait) {
        seen.complete(identity.getPrincipal().getName() + " " + page + " " + Arrays.toString(numbers) + " " + nothing
                + " " + wait);
    }
}
