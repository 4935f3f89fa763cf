package dev.pooled.services;

import dev.pooled.Outcome;
import dev.pooled.Pool;
import dev.pooled.PoolName;
import dev.pooled.Pooled;
import io.quarkus.logging.Log;
import io.quarkus.runtime.StartupEvent;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;

/** Three consumers, each of which is at its 13th message when the drain begins. */
@Singleton
public class Bookkeeper {

    static final List<String> CHANNELS = List.of("pooled", "relayed", "manual");

    @Inject
    Shutdown shutdown;

    @PoolName("booking")
    Pool pool;

    /** Keeps the drain going until the three tasks have ended. */
    void start(@Observes StartupEvent event) {
        pool.execute(() -> Shutdown.until(() -> pool.stats().count(Outcome.SUCCEEDED) >= 39));
    }

    @Incoming("pooled")
    @Pooled("booking")
    CompletionStage<Void> book(String number) {
        if (number.equals("13")) {
            Log.info("At the 13th");
            shutdown.awaitDrain();
        }
        return null;
    }

    @Incoming("relayed")
    Uni<Void> relay(String number) {
        return Uni.createFrom().completionStage(book(number));
    }

    @Incoming("manual")
    CompletionStage<Void> acknowledge(Message<String> message) {
        return book(message.getPayload())
                .handle((done, failure) -> failure == null ? message.ack() : message.nack(failure))
                .thenCompose(answer -> answer);
    }
}
