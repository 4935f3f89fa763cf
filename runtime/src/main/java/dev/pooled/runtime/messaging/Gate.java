package dev.pooled.runtime.messaging;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.pooled.Pool;
import dev.pooled.PoolStats;
import dev.pooled.runtime.context.MessageChannel;
import dev.pooled.runtime.engine.CurrentThread;
import dev.pooled.runtime.scheduler.Origin;
import dev.pooled.runtime.vertx.VertxContexts;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.helpers.Subscriptions;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.smallrye.mutiny.operators.AbstractMulti;
import io.smallrye.mutiny.operators.multi.MultiOperatorProcessor;
import io.smallrye.mutiny.subscription.MultiSubscriber;
import io.smallrye.mutiny.subscription.SerializedSubscriber;
import io.smallrye.reactive.messaging.providers.locals.LocalContextMetadata;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.Metadata;
import org.jspecify.annotations.Nullable;

/**
 * Passes a channel's messages on, and marks the work on each as this channel's. A pool accepts the calls of such work even when it
 * has no room, and then has the gate ask for no more messages.
 */
final class Gate extends MultiOperatorProcessor<Message<?>, Message<?>> implements MessageChannel {

    /** The most messages that are asked for at a time, and so can still come while the gate holds back. */
    private static final long WINDOW = 1_000;

    /** Not all messages have a Vert.x context to be marked. */
    private static final ThreadLocal<@Nullable Gate> PASSING = new ThreadLocal<>();

    /** A message that needs more room than its pool ever has must fail in the end. */
    private static final int MOST_PASSES = 5;

    /** How overload and the drain affect a channel. */
    interface Rules {
        /** Whether to ask for no more messages. */
        boolean isClosed();

        /** Whether those that come all the same are to be left unanswered, for a broker to deliver again. */
        boolean leavesMessages();

        /** If not, the calls that are made for a message are like those of any other caller. */
        boolean mayCallPools();

        void hasLedToPool();

        /** Whether its messages may be given another nack, which the next two methods then decide on. */
        boolean leavesOutNacks();

        /**
         * The drain can fail a task in ways that do not name it, as by an interrupt. A message that would have failed anyway does
         * so again after the restart. The answer never comes, so the consumer takes no further message.
         */
        boolean leavesUnanswered(Throwable failure);

        @Nullable
        Pool poolToWaitFor(Throwable failure);
    }

    private final Rules rules;
    private final Set<Object> holders = ConcurrentHashMap.newKeySet();

    private volatile boolean hasLedToPool;

    /** What the consumer has asked for, and the gate has not. */
    @GuardedBy("this")
    private long wanted;

    /** What the gate has asked for, and has not got. */
    @GuardedBy("this")
    private long expected;

    /** Each passes a message on again, ahead of new ones. */
    @GuardedBy("this")
    private final Queue<Runnable> repeats = new ArrayDeque<>();

    private Gate(MultiSubscriber<? super Message<?>> consumer, Rules rules) {
        super(new SerializedSubscriber<>(consumer));
        this.rules = rules;
    }

    static Multi<Message<?>> on(Multi<? extends Message<?>> messages, Rules rules) {
        return new AbstractMulti<>() {
            @Override
            public void subscribe(MultiSubscriber<? super Message<?>> consumer) {
                messages.subscribe().withSubscriber(new Gate(consumer, rules));
            }
        };
    }

    /** A task that runs on the consumer's thread is not part of the work on the message. */
    static @Nullable Gate current() {
        if (CurrentThread.task() != null) {
            return null;
        }
        Gate gate = PASSING.get();
        Context context = gate == null ? Vertx.currentContext() : null;
        if (context != null && VertxContexts.isDuplicate(context) && !VertxContexts.isOfTask(context)) {
            gate = context.getLocal(Gate.class);
        }
        return gate != null && gate.rules.mayCallPools() ? gate : null;
    }

    @Override
    public void onItem(Message<?> message) {
        if (rules.leavesMessages()) {
            return;
        }
        synchronized (this) {
            expected--;
        }
        pass(message, 1);
    }

    private static @Nullable Context contextOf(Message<?> message) {
        return message.getMetadata(LocalContextMetadata.class)
                .map(LocalContextMetadata::context)
                .orElse(null);
    }

    private void pass(Message<?> message, int passes) {
        Context context = contextOf(message);
        boolean isSentByTask = context != null && VertxContexts.isOfTask(context);
        mark(context);
        // The thread may be ending the last message's task, which this message does not follow from.
        Runnable undo = CurrentThread.actFor(isSentByTask ? Origin.unknown() : null);
        Gate outer = PASSING.get();
        PASSING.set(this);
        try {
            super.onItem(
                    rules.leavesOutNacks()
                            ? new WithOwnNack<>(
                                    message, (failure, metadata) -> nack(message, passes, failure, metadata))
                            : message);
        } finally {
            PASSING.set(outer);
            undo.run();
        }
        askForMore();
    }

    /** A call from a thread that has no mark, such as a client library's, may be refused. Then its message waits, and comes again. */
    private CompletionStage<Void> nack(Message<?> message, int passes, Throwable failure, Metadata metadata) {
        if (rules.leavesUnanswered(failure)) {
            return new CompletableFuture<>();
        }
        Pool pool = passes < MOST_PASSES ? rules.poolToWaitFor(failure) : null;
        if (pool == null) {
            return message.nack(failure, metadata);
        }
        rules.hasLedToPool();
        return whenHasRoom(pool)
                .thenCompose(
                        none -> isDone() ? nack(message, MOST_PASSES, failure, metadata) : repeat(message, passes + 1));
    }

    /** Looks once a second, for as long as the channel lasts. */
    private CompletionStage<Void> whenHasRoom(Pool pool) {
        CompletableFuture<Void> room = new CompletableFuture<>();
        Executor later = CompletableFuture.delayedExecutor(1, SECONDS, Infrastructure.getDefaultExecutor());
        later.execute(new Runnable() {
            @Override
            public void run() {
                PoolStats now = pool.stats();
                boolean hasRoom = !pool.isPaused()
                        && now.active() + now.queued()
                                < pool.limits().maxSize() + (long) pool.limits().queueCapacity();
                if (hasRoom || isDone()) {
                    room.complete(null);
                } else {
                    later.execute(this);
                }
            }
        });
        return room;
    }

    private CompletionStage<Void> repeat(Message<?> message, int passes) {
        Context context = contextOf(message);
        Executor thread = context == null
                ? Infrastructure.getDefaultExecutor()
                : action -> context.runOnContext(none -> action.run());
        synchronized (this) {
            repeats.add(() -> thread.execute(() -> pass(message, passes)));
        }
        askForMore();
        return CompletableFuture.completedFuture(null);
    }

    /** Makes all that is done in a context part of the work on this channel's messages. */
    void mark(@Nullable Context context) {
        if (context != null && VertxContexts.isDuplicate(context)) {
            context.putLocal(Gate.class, this);
        }
    }

    @Override
    public void request(long messages) {
        if (messages <= 0) {
            super.request(messages);
            return;
        }
        synchronized (this) {
            wanted = Subscriptions.add(wanted, messages);
        }
        askForMore();
    }

    private void askForMore() {
        long more;
        Runnable repeat;
        synchronized (this) {
            long allowed = holders.isEmpty() && !rules.isClosed() ? wanted : 0;
            repeat = allowed > 0 ? repeats.poll() : null;
            more = repeat == null ? Math.min(allowed, WINDOW - expected) : 0;
            wanted -= repeat == null ? more : 1;
            expected += more;
        }
        if (repeat != null) {
            repeat.run();
        }
        if (more > 0) {
            super.request(more);
        }
    }

    /** A message that only completes a task's future has not led to a pool, whatever that future's callbacks call. */
    @Override
    public void callsPool(boolean anyStageIsPending) {
        if (!hasLedToPool
                && CurrentThread.origin() == null
                && !(anyStageIsPending && CurrentThread.isInPlainCallback())) {
            hasLedToPool = true;
            rules.hasLedToPool();
        }
    }

    @Override
    public void holdBack(Object holder) {
        holders.add(holder);
    }

    /** A source may emit on the thread that asks it, and a pool's thread has other work. */
    @Override
    public void release(Object holder) {
        if (holders.remove(holder) && holders.isEmpty() && !rules.isClosed()) {
            Infrastructure.getDefaultExecutor().execute(this::askForMore);
        }
    }
}
