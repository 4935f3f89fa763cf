package dev.pooled.extensions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Pooled;
import io.quarkus.narayana.jta.QuarkusTransaction;
import io.quarkus.test.junit.QuarkusTest;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Inject;
import jakarta.persistence.EntityManager;
import jakarta.transaction.Transactional;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.microprofile.faulttolerance.Retry;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@QuarkusTest
class TenantsTest extends Harness {

    @Inject
    EntityManager database;

    @ParameterizedTest
    @ValueSource(strings = {"task", "stage", "retried"})
    void aRowBelongsToTheTenantInTheRequestsHeader(String route) {
        assertThat(get("/notes/" + route, "ann").join().statusCode()).isEqualTo(204);

        assertThat(QuarkusTransaction.requiringNew()
                        .call(() -> database.createNativeQuery("select tenant from Note where id = ?1")
                                .setParameter(1, route)
                                .getSingleResult()))
                .isEqualTo("ann-ltd");
    }

    @Path("notes")
    public static class Notes {

        private final AtomicInteger attempts = new AtomicInteger();

        @Inject
        EntityManager database;

        @Inject
        Work work;

        @GET
        @Path("task")
        @Pooled
        public CompletionStage<Void> task() {
            save("task");
            return null;
        }

        @GET
        @Path("stage")
        public Uni<Void> stage() {
            CompletableFuture<Void> attached = new CompletableFuture<>();
            CompletionStage<Void> saved = work.stage(attached::join).thenRun(() -> save("stage"));
            attached.complete(null);
            return Uni.createFrom().completionStage(saved);
        }

        /** The transaction begins outside the retries, and goes along with them. */
        @GET
        @Path("retried")
        @Pooled
        @Transactional
        @Retry(jitter = 0, delay = 1)
        public CompletionStage<Void> retried() {
            if (attempts.incrementAndGet() < 3) {
                throw new IllegalStateException("not yet");
            }
            database.persist(note("retried"));
            return null;
        }

        @Transactional
        void save(String id) {
            database.persist(note(id));
        }

        private static Note note(String id) {
            Note note = new Note();
            note.id = id;
            return note;
        }
    }
}
