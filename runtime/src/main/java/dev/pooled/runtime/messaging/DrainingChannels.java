package dev.pooled.runtime.messaging;

import dev.pooled.PoolDraining;
import dev.pooled.TaskRejectedException;
import dev.pooled.runtime.context.Failures;
import dev.pooled.runtime.context.VertxContexts;
import dev.pooled.runtime.engine.Origin;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.operators.AbstractMulti;
import io.smallrye.mutiny.operators.multi.MultiOperatorProcessor;
import io.smallrye.mutiny.subscription.MultiSubscriber;
import io.smallrye.reactive.messaging.PublisherDecorator;
import io.smallrye.reactive.messaging.SubscriberDecorator;
import io.smallrye.reactive.messaging.providers.locals.LocalContextMetadata;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.eclipse.microprofile.reactive.messaging.Message;

/**
 * Connectors stop after the drain, and answer a nack by dropping the message or by failing. So a message that the drain
 * turns away gets no answer at all. Its consumer then takes no more, and the broker delivers them all again.
 *
 * <p>It is both kinds of decorator, because Messaging applies neither kind to every channel.
 */
@Singleton
public class DrainingChannels implements PublisherDecorator, SubscriberDecorator {

    private final Consumers consumers;
    private final VertxContexts contexts;
    private volatile boolean draining;

    DrainingChannels(Consumers consumers, VertxContexts contexts) {
        this.consumers = consumers;
        this.contexts = contexts;
    }

    void onDrain(@Observes @Priority(Integer.MIN_VALUE) PoolDraining event) {
        draining = true;
    }

    /** Last, so that this is next to the consumer and no other decorator sees the nack. */
    @Override
    public int getPriority() {
        return Integer.MAX_VALUE;
    }

    @Override
    public Multi<? extends Message<?>> decorate(
            Multi<? extends Message<?>> messages, List<String> channels, boolean fromConnector) {
        // With a concurrency setting, each copy of a channel has a number after its name.
        List<String> names =
                channels.stream().map(name -> name.replaceFirst("\\$\\d+$", "")).toList();
        boolean takesMessages = names.stream().anyMatch(consumers.ofMessages()::contains);
        if (!takesMessages && names.stream().noneMatch(consumers.ofPayloads()::contains)) {
            return messages;
        }
        boolean fromEmitter = !fromConnector && names.stream().noneMatch(consumers.fedByMethods()::contains);
        return new AbstractMulti<Message<?>>() {
            @Override
            public void subscribe(MultiSubscriber<? super Message<?>> consumer) {
                messages.subscribe().withSubscriber(new Channel(consumer, takesMessages, fromEmitter));
            }
        };
    }

    private Message<?> unansweredInDrain(Message<?> message) {
        return message.withNackWithMetadata((failure, metadata) ->
                draining && isDueToShutdown(failure) ? new CompletableFuture<>() : message.nack(failure, metadata));
    }

    private boolean isSentByTask(Message<?> message) {
        return message.getMetadata(LocalContextMetadata.class)
                .filter(sender -> contexts.isOfTask(sender.context()))
                .isPresent();
    }

    private static boolean isDueToShutdown(Throwable failure) {
        return Failures.causesOf(failure)
                .anyMatch(cause -> cause instanceof TaskRejectedException rejection
                        && rejection.reason() == TaskRejectedException.Reason.SHUTDOWN);
    }

    private final class Channel extends MultiOperatorProcessor<Message<?>, Message<?>> {

        private final boolean takesMessages;
        private final boolean fromEmitter;

        Channel(MultiSubscriber<? super Message<?>> consumer, boolean takesMessages, boolean fromEmitter) {
            super(consumer);
            this.takesMessages = takesMessages;
            this.fromEmitter = fromEmitter;
        }

        /** The thread may be ending the last message's task, but this message does not follow from that task. */
        @Override
        public void onItem(Message<?> message) {
            if (fromEmitter && isSentByTask(message)) {
                // The task may be waiting for the answer.
                Origin.runAs(true, () -> super.onItem(message));
            } else if (!takesMessages) {
                Origin.runAs(false, () -> super.onItem(unansweredInDrain(message)));
            } else if (!draining) {
                Origin.runAs(false, () -> super.onItem(message));
            }
        }
    }
}
