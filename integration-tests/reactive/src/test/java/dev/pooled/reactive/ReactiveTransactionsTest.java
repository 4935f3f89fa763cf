package dev.pooled.reactive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pooled.Pooled;
import dev.pooled.Pools;
import io.quarkus.hibernate.reactive.panache.Panache;
import io.quarkus.hibernate.reactive.panache.PanacheEntity;
import io.quarkus.test.QuarkusUnitTest;
import io.quarkus.vertx.VertxContextSupport;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.persistence.Entity;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.hibernate.reactive.mutiny.Mutiny;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;

@EnabledIfSystemProperty(named = "test.db", matches = "postgresql")
class ReactiveTransactionsTest {

    private static final String URL = System.getProperty("test.db.url", "");

    @RegisterExtension
    static final QuarkusUnitTest APP = new QuarkusUnitTest()
            .withEmptyApplication()
            .withConfigurationResource("reactive.properties")
            .overrideRuntimeConfigKey("quarkus.datasource.jdbc.url", URL)
            .overrideRuntimeConfigKey("quarkus.datasource.reactive.url", URL.replace("jdbc:", ""))
            .overrideRuntimeConfigKey("quarkus.datasource.username", "postgres")
            .overrideRuntimeConfigKey("quarkus.hibernate-orm.schema-management.strategy", "drop-and-create");

    @Inject
    Mailer mailer;

    @Inject
    Mutiny.SessionFactory sessions;

    @Inject
    Pools pools;

    @Entity(name = "reactive_note")
    public static class Note extends PanacheEntity {}

    @Singleton
    static class Mailer {

        final List<String> sent = new CopyOnWriteArrayList<>();

        @Pooled(afterCommit = true)
        void send(String text) {
            sent.add(text);
        }

        @Pooled(durable = true)
        void store(String text) {
            sent.add(text);
        }

        @Pooled
        Uni<Note> draft() {
            return Uni.createFrom().item(new Note());
        }
    }

    private static Uni<Object> onWorker(Runnable action) {
        return VertxContextSupport.executeBlocking(Executors.callable(action));
    }

    private void assertRefused(Supplier<Uni<Object>> transaction, String remedy) {
        assertThatThrownBy(() -> VertxContextSupport.subscribeAndAwait(transaction))
                .hasMessageContainingAll("inside a Hibernate Reactive transaction", remedy);
    }

    @Test
    void callsThatARollbackCouldNotUndoAreRefusedAndTheRemedyWorks() throws Throwable {
        Supplier<Uni<Object>> send = () -> Uni.createFrom().nullItem().invoke(() -> mailer.send("early"));
        assertRefused(() -> Panache.withTransaction(send), "Call it after the commit");
        assertRefused(() -> sessions.withTransaction(session -> send.get()), "Call it after the commit");
        assertRefused(() -> sessions.withStatelessTransaction(session -> send.get()), "Call it after the commit");
        assertRefused(() -> Panache.withTransaction(() -> onWorker(() -> mailer.store("early"))), "after the commit");

        VertxContextSupport.subscribeAndAwait(() -> Panache.withSession(() -> Panache.withTransaction(
                        () -> mailer.draft().chain(note -> note.persist()))
                .invoke(() -> mailer.send("sent"))
                .call(() -> onWorker(() -> mailer.store("stored")))));

        assertThat(pools.awaitIdle(Duration.ofMinutes(1))).isTrue();
        assertThat(mailer.sent).containsExactlyInAnyOrder("sent", "stored");
    }
}
