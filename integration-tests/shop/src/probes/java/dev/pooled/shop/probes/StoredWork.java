package dev.pooled.shop.probes;

import dev.pooled.Duplicates;
import dev.pooled.PoolKey;
import dev.pooled.Pooled;
import dev.pooled.RunAt;
import io.quarkus.security.identity.SecurityIdentity;
import jakarta.annotation.security.RolesAllowed;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A durable method whose arguments need reflection. */
@Singleton
class StoredWork {

    record Item(String name, LocalDate day) {}

    record Shelf(String room, int number) {}

    /** Only its field has its value. */
    static class Secret {
        private String text = "";

        Secret with(String value) {
            text = value;
            return this;
        }

        @Override
        public String toString() {
            return text;
        }
    }

    record Page<T>(List<T> items) {}

    final CompletableFuture<String> seen = new CompletableFuture<>();
    private final SecurityIdentity identity;

    StoredWork(SecurityIdentity identity) {
        this.identity = identity;
    }

    @Pooled(value = "stored", durable = true, duplicates = Duplicates.KEEP_LAST)
    @RolesAllowed("admin")
    void take(
            @PoolKey Shelf shelf,
            Page<Item> page,
            int[] numbers,
            Map<Shelf, Secret> secrets,
            @Nullable String nothing,
            @RunAt Duration wait) {
        seen.complete(identity.getPrincipal().getName() + " " + page + " " + Arrays.toString(numbers) + " " + secrets
                + " " + nothing + " " + wait);
    }
}
