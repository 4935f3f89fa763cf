package dev.pooled.services;

import io.quarkus.logging.Log;
import io.smallrye.mutiny.Multi;
import jakarta.inject.Singleton;
import java.util.concurrent.CompletableFuture;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.Outgoing;

/** Endless channels whose messages have no Vert.x context. */
@Singleton
public class Generators {

    @Outgoing("pooled")
    Multi<Message<String>> pooled() {
        return numbers();
    }

    @Outgoing("relayed")
    Multi<Message<String>> relayed() {
        return numbers();
    }

    @Outgoing("manual")
    Multi<Message<String>> manual() {
        return numbers();
    }

    private static Multi<Message<String>> numbers() {
        return Multi.createFrom()
                .range(1, Integer.MAX_VALUE)
                .map(number -> Message.of(number.toString()).withNack(failure -> {
                    Log.error("Nacked", failure);
                    return CompletableFuture.completedFuture(null);
                }));
    }
}
