package dev.pooled.runtime.messaging;

import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.Metadata;

/** A message with another nack. Unlike the copy that {@code Message.withNack} makes, it unwraps to its connector's class. */
record WithOwnNack<T>(Message<T> message, BiFunction<Throwable, Metadata, CompletionStage<Void>> getNackWithMetadata)
        implements Message<T> {

    @Override
    public T getPayload() {
        return message.getPayload();
    }

    @Override
    public Metadata getMetadata() {
        return message.getMetadata();
    }

    @Override
    public Function<Metadata, CompletionStage<Void>> getAckWithMetadata() {
        return message::ack;
    }

    @Override
    public <C> C unwrap(Class<C> type) {
        return message.unwrap(type);
    }
}
