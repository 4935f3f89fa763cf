package dev.pooled.runtime.messaging;

import dev.pooled.Pool;
import dev.pooled.PoolDraining;
import dev.pooled.PoolStopped;
import dev.pooled.RejectionPolicy;
import dev.pooled.TaskRejectedException;
import dev.pooled.TaskRejectedException.Reason;
import dev.pooled.runtime.base.Failures;
import dev.pooled.runtime.context.MessageChannel;
import dev.pooled.runtime.pool.PoolRegistry;
import io.smallrye.mutiny.Multi;
import io.smallrye.reactive.messaging.PublisherDecorator;
import io.smallrye.reactive.messaging.SubscriberDecorator;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Singleton;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.jspecify.annotations.Nullable;

/**
 * Puts a {@link Gate} on each channel that the application reads, so that neither overload nor the drain loses a message.
 *
 * <p>Connectors stop only after the drain, and answer a nack by dropping the message or by failing. So the drain leaves
 * messages unanswered, for their broker to deliver again. It takes none from a <em>source</em>, which is a connector or a
 * method that generates messages, if earlier ones have led to a pool. Other sources go on, as a task may be waiting for them.
 */
@Singleton
public class ChannelGates implements MessageChannel.Finder {

    private static final Set<RejectionPolicy> HOLDING_BACK = Set.of(RejectionPolicy.CALLER_RUNS, RejectionPolicy.BLOCK);

    private final Channels channels;
    private final Instance<PoolRegistry> pools;
    private final Set<String> sources = ConcurrentHashMap.newKeySet();
    private final Set<String> leadingToPools = ConcurrentHashMap.newKeySet();
    private final AtomicInteger poolsStopped = new AtomicInteger();

    private volatile boolean draining;

    ChannelGates(Channels channels, Instance<PoolRegistry> pools) {
        this.channels = channels;
        this.pools = pools;
        sources.addAll(channels.generated());
    }

    void onDrain(@Observes @Priority(Integer.MIN_VALUE) PoolDraining event) {
        draining = true;
    }

    void onStop(@Observes @Priority(Integer.MIN_VALUE) PoolStopped event) {
        if (poolsStopped.incrementAndGet() == pools.get().all().size()) {
            leadingToPools.addAll(sources);
        }
    }

    /** Decorates where messages come from. That is the only place for the input of a processor. */
    @Singleton
    public static class AtPublisher implements PublisherDecorator {

        private final ChannelGates gates;

        AtPublisher(ChannelGates gates) {
            this.gates = gates;
        }

        /** Last, so that no other decorator sees a nack that is left out. */
        @Override
        public int getPriority() {
            return Integer.MAX_VALUE;
        }

        @Override
        public Multi<? extends Message<?>> decorate(
                Multi<? extends Message<?>> messages, List<String> copies, boolean connector) {
            // With a concurrency setting, each copy of a channel has a number after its name.
            List<String> names = copies.stream()
                    .map(name -> name.replaceFirst("\\$\\d+$", ""))
                    .toList();
            if (connector) {
                gates.sources.addAll(names);
            }
            return gates.decorate(messages, names, gates.channels.ofPayloadProcessors(), connector);
        }
    }

    /** Decorates the input of a method that produces nothing. Converters have seen the connector's own message by then. */
    @Singleton
    public static class AtSubscriber implements SubscriberDecorator {

        private final ChannelGates gates;

        AtSubscriber(ChannelGates gates) {
            this.gates = gates;
        }

        @Override
        public int getPriority() {
            return Integer.MAX_VALUE;
        }

        @Override
        public Multi<? extends Message<?>> decorate(
                Multi<? extends Message<?>> messages, List<String> names, boolean connector) {
            return connector ? messages : gates.decorate(messages, names, gates.channels.ofPayloadSubscribers(), false);
        }
    }

    private Multi<? extends Message<?>> decorate(
            Multi<? extends Message<?>> messages, List<String> names, Set<String> takingPayloads, boolean atConnector) {
        Set<String> upstream = names.stream()
                .flatMap(name -> channels.upstream().getOrDefault(name, Set.of()).stream())
                .collect(Collectors.toSet());
        if (upstream.isEmpty()) {
            return messages;
        }
        // Messaging does not let all generators be decorated, so the gates that only they feed close in their place.
        boolean closes = atConnector || channels.generated().containsAll(names);
        // The messages of an emitter have no broker to return to, and their sender may be waiting for an answer.
        boolean hasSource = anyIn(upstream, sources);
        boolean leavesOutNacks = hasSource && (anyIn(names, takingPayloads) || anyIn(names, channels.generated()));
        return Gate.on(messages, new Gate.Rules() {
            @Override
            public boolean isClosed() {
                return closes && draining && anyIn(names, leadingToPools);
            }

            @Override
            public boolean leavesMessages() {
                return atConnector && isClosed();
            }

            @Override
            public boolean mayCallPools() {
                return hasSource || !draining;
            }

            @Override
            public void hasLedToPool() {
                leadingToPools.addAll(upstream);
            }

            @Override
            public boolean leavesOutNacks() {
                return leavesOutNacks;
            }

            @Override
            public boolean leavesUnanswered(Throwable failure) {
                return draining && (anyIn(upstream, leadingToPools) || isDueToShutdown(failure));
            }

            @Override
            public @Nullable Pool poolToWaitFor(Throwable failure) {
                return poolWithoutRoom(failure);
            }
        });
    }

    /** The pool that has refused a call, though its policy is to hold callers back. */
    private @Nullable Pool poolWithoutRoom(Throwable failure) {
        return rejectionsIn(failure)
                .filter(rejection -> rejection.reason() == Reason.SATURATED || rejection.reason() == Reason.EVENT_LOOP)
                .flatMap(rejection -> pools.get().all().stream().map(Pool::name).filter(rejection.pool()::equals))
                .map(pools.get()::get)
                .filter(pool -> HOLDING_BACK.contains(pool.settings().engine().policy()))
                .findFirst()
                .orElse(null);
    }

    private static Stream<TaskRejectedException> rejectionsIn(Throwable failure) {
        return Failures.causesOf(failure)
                .filter(TaskRejectedException.class::isInstance)
                .map(TaskRejectedException.class::cast);
    }

    private static boolean isDueToShutdown(Throwable failure) {
        return rejectionsIn(failure).anyMatch(rejection -> rejection.reason() == Reason.SHUTDOWN);
    }

    private static boolean anyIn(Collection<String> names, Set<String> known) {
        return !Collections.disjoint(names, known);
    }

    @Override
    public @Nullable MessageChannel current() {
        return Gate.current();
    }
}
