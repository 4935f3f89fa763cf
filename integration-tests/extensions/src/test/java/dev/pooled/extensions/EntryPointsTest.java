package dev.pooled.extensions;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Pooled;
import io.quarkus.scheduler.Scheduled;
import io.quarkus.test.junit.QuarkusTest;
import io.quarkus.vertx.ConsumeEvent;
import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.core.eventbus.EventBus;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Emitter;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code @Pooled} on, and called from, the methods that Quarkus itself calls. */
@QuarkusTest
class EntryPointsTest extends Harness {

    @Inject
    Entries entries;

    @Inject
    EventBus bus;

    @Channel("invoices")
    Emitter<String> invoices;

    @Channel("relayed")
    Emitter<String> relayed;

    @Test
    void scheduled() {
        eventually(() -> assertThat(List.of(entries.scheduled.getNow(""), entries.calledFromSchedule.getNow("")))
                .allMatch(thread -> thread.startsWith("cpu-")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"pooled", "calling"})
    void events(String address) {
        assertThat(bus.<String>request(address, "ping").await().atMost(PATIENCE).body())
                .startsWith("ping on one-");
    }

    @Test
    void aMessageIsAcknowledgedOnlyWhenItsWorkIsDone() {
        holdUp("one");
        CompletableFuture<?> acknowledged = CompletableFuture.anyOf(
                invoices.send("a").toCompletableFuture(), relayed.send("b").toCompletableFuture());
        eventually(() -> assertThat(pools.get("one").stats().queued()).isEqualTo(2));
        assertThat(acknowledged).isNotDone();

        release();

        assertThat(acknowledged).succeedsWithin(PATIENCE);
        assertThat(entries.booked).hasSize(2).allMatch(entry -> entry.matches("[ab] on one-.*"));
        assertThat(invoices.send("").toCompletableFuture())
                .as("a failure is a nack")
                .failsWithin(PATIENCE)
                .withThrowableThat()
                .havingRootCause()
                .withMessage("empty");
    }

    @Singleton
    public static class Entries {

        final CompletableFuture<String> scheduled = new CompletableFuture<>();
        final CompletableFuture<String> calledFromSchedule = new CompletableFuture<>();
        final List<String> booked = new CopyOnWriteArrayList<>();

        @Scheduled(every = "1h", concurrentExecution = Scheduled.ConcurrentExecution.SKIP)
        @Pooled("cpu")
        CompletionStage<Void> sweep() {
            scheduled.complete(thread());
            return completedFuture(null);
        }

        @Scheduled(every = "1h")
        void trigger() {
            triggered();
        }

        @Pooled("cpu")
        void triggered() {
            calledFromSchedule.complete(thread());
        }

        @ConsumeEvent("pooled")
        @Pooled("one")
        Uni<String> answer(String question) {
            return Uni.createFrom().item(question + " on " + thread());
        }

        @ConsumeEvent("calling")
        Uni<String> relayQuestion(String question) {
            return answer(question);
        }

        @Incoming("invoices")
        @Pooled("one")
        public CompletionStage<Void> book(String invoice) {
            if (invoice.isEmpty()) {
                throw new IllegalArgumentException("empty");
            }
            booked.add(invoice + " on " + thread());
            return completedFuture(null);
        }

        @Incoming("relayed")
        public CompletionStage<Void> relayInvoice(String invoice) {
            return book(invoice);
        }
    }
}
