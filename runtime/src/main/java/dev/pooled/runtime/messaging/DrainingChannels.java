package dev.pooled.runtime.messaging;

import dev.pooled.PoolDraining;
import dev.pooled.TaskRejectedException;
import dev.pooled.runtime.base.Failures;
import dev.pooled.runtime.engine.CurrentThread;
import dev.pooled.runtime.scheduler.Origin;
import dev.pooled.runtime.vertx.VertxContexts;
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
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.microprofile.reactive.messaging.Message;

/**
 * Keeps the drain from losing messages. Connectors stop only after it, and answer a nack by dropping the message or by
 * failing. So two things leave a message unanswered, for its broker to deliver again:
 *
 * <ul>
 *   <li>During the drain, a consumer that may use a pool gets no more messages from its connector.
 *   <li>A message that it had already is not nacked if the drain has refused or abandoned its task.
 * </ul>
 *
 * <p>The second also stops a method that generates messages. An emitter's messages are nacked, since a sender may be waiting.
 */
@Singleton
public class DrainingChannels {

    private final Channels channels;
    private final Set<String> fromConnectors = ConcurrentHashMap.newKeySet();
    private volatile boolean draining;

    DrainingChannels(Channels channels) {
        this.channels = channels;
    }

    void onDrain(@Observes @Priority(Integer.MIN_VALUE) PoolDraining event) {
        draining = true;
    }

    /** Decorates where messages come from. That is the only place for the input of a processor. */
    @Singleton
    public static class AtSource implements PublisherDecorator {

        private final DrainingChannels drain;

        AtSource(DrainingChannels drain) {
            this.drain = drain;
        }

        /** Last, so that no other decorator sees a nack that is left out. */
        @Override
        public int getPriority() {
            return Integer.MAX_VALUE;
        }

        @Override
        public Multi<? extends Message<?>> decorate(
                Multi<? extends Message<?>> messages, List<String> names, boolean connector) {
            if (connector) {
                drain.fromConnectors.addAll(baseNames(names));
            }
            boolean withholds = connector && anyIn(names, drain.channels.mayUsePools());
            return drain.decorate(messages, names, withholds, drain.channels.ofPayloadProcessors());
        }
    }

    /** Decorates the input of a method that produces nothing. Converters have seen the connector's own message by then. */
    @Singleton
    public static class AtSubscriber implements SubscriberDecorator {

        private final DrainingChannels drain;

        AtSubscriber(DrainingChannels drain) {
            this.drain = drain;
        }

        @Override
        public int getPriority() {
            return Integer.MAX_VALUE;
        }

        @Override
        public Multi<? extends Message<?>> decorate(
                Multi<? extends Message<?>> messages, List<String> names, boolean connector) {
            return connector ? messages : drain.decorate(messages, names, false, drain.channels.ofPayloadSubscribers());
        }
    }

    private Multi<? extends Message<?>> decorate(
            Multi<? extends Message<?>> messages, List<String> names, boolean withholds, Set<String> mayWrap) {
        if (!withholds && !anyIn(names, channels.consumed())) {
            return messages;
        }
        boolean generated = anyIn(names, channels.generated());
        boolean fromConnector = anyIn(names, fromConnectors);
        boolean leavesOutNacks = generated || (fromConnector && anyIn(names, mayWrap));
        return new AbstractMulti<Message<?>>() {
            @Override
            public void subscribe(MultiSubscriber<? super Message<?>> consumer) {
                messages.subscribe().withSubscriber(new MultiOperatorProcessor<Message<?>, Message<?>>(consumer) {
                    @Override
                    public void onItem(Message<?> message) {
                        if (!(withholds && draining)) {
                            // The thread may be ending the last message's task, which this message does not follow
                            // from.
                            boolean followsUp = !generated && !fromConnector && isSentByTask(message);
                            Runnable undo = CurrentThread.actFor(followsUp ? Origin.unknown() : null);
                            try {
                                super.onItem(leavesOutNacks ? withoutNackInDrain(message) : message);
                            } finally {
                                undo.run();
                            }
                        }
                    }
                });
            }
        };
    }

    /** With a concurrency setting, each copy of a channel has a number after its name. */
    private static List<String> baseNames(List<String> names) {
        return names.stream().map(name -> name.replaceFirst("\\$\\d+$", "")).toList();
    }

    private static boolean anyIn(List<String> names, Set<String> known) {
        return baseNames(names).stream().anyMatch(known::contains);
    }

    private static boolean isSentByTask(Message<?> message) {
        return message.getMetadata(LocalContextMetadata.class)
                .filter(sender -> VertxContexts.isOfTask(sender.context()))
                .isPresent();
    }

    /** The answer never comes, so the consumer takes no further message. */
    private Message<?> withoutNackInDrain(Message<?> message) {
        return message.withNackWithMetadata((failure, metadata) ->
                draining && isDueToShutdown(failure) ? new CompletableFuture<>() : message.nack(failure, metadata));
    }

    private static boolean isDueToShutdown(Throwable failure) {
        return Failures.causesOf(failure)
                .anyMatch(cause -> cause instanceof TaskRejectedException rejection
                        && rejection.reason() == TaskRejectedException.Reason.SHUTDOWN);
    }
}
