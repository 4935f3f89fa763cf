package dev.pooled.services;

import dev.pooled.Outcome;
import dev.pooled.Pooled;
import dev.pooled.Pools;
import dev.pooled.UnfinishedTask;
import io.quarkus.logging.Log;
import io.quarkus.vertx.ConsumeEvent;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.mutiny.Uni;
import io.smallrye.reactive.messaging.kafka.IncomingKafkaRecord;
import io.smallrye.reactive.messaging.kafka.KafkaRecord;
import io.vertx.core.eventbus.EventBus;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.eclipse.microprofile.config.ConfigProvider;
import org.eclipse.microprofile.reactive.messaging.Acknowledgment;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.Outgoing;

/** Consumers of each shape. Each has a pool and a topic of its own, with the name of its channel. */
@Path("/")
public class Ledger {

    private final Map<String, List<String>> booked = new ConcurrentHashMap<>();
    private final CountDownLatch allPartitions = new CountDownLatch(4);
    private final Map<String, CompletableFuture<Void>> questions = new ConcurrentHashMap<>();

    @Inject
    Pools pools;

    @Inject
    Shutdown shutdown;

    @Inject
    EventBus bus;

    private CompletionStage<Void> book(String channel, String entry) {
        booked.computeIfAbsent(channel, first -> new CopyOnWriteArrayList<>()).add(entry);
        return null;
    }

    @Incoming("direct")
    @Pooled("direct")
    CompletionStage<Void> direct(String entry) {
        return book("direct", entry);
    }

    @Incoming("blocking")
    @Pooled("blocking")
    Uni<Void> underBlock(String entry) {
        book("blocking", entry);
        return null;
    }

    /** It reaches the pool from a callback, on the message's context. */
    @Incoming("later")
    Uni<Void> later(String entry) {
        return Uni.createFrom()
                .item(entry)
                .onItem()
                .delayIt()
                .by(Duration.ofMillis(1))
                .chain(this::bookLater);
    }

    @Pooled("later")
    Uni<Void> bookLater(String entry) {
        book("later", entry);
        return null;
    }

    /** It reaches the pool from a client library's thread. */
    @Incoming("foreign")
    CompletionStage<Void> foreign(String entry) {
        CompletableFuture<String> answer = new CompletableFuture<>();
        CompletionStage<Void> done = answer.thenCompose(this::bookForeign);
        answer.completeAsync(() -> entry);
        return done;
    }

    @Pooled("foreign")
    CompletionStage<Void> bookForeign(String entry) {
        return book("foreign", entry);
    }

    @Incoming("whole")
    @Acknowledgment(Acknowledgment.Strategy.POST_PROCESSING)
    @Pooled("whole")
    CompletionStage<Void> whole(Message<String> message) {
        return book("whole", (String) message.unwrap(KafkaRecord.class).getPayload());
    }

    @Incoming("cast")
    @Acknowledgment(Acknowledgment.Strategy.POST_PROCESSING)
    CompletionStage<Void> cast(Message<String> message) {
        Log.infof("Read offset %d", ((IncomingKafkaRecord<?, ?>) message).getOffset());
        return CompletableFuture.completedFuture(null);
    }

    @Incoming("bus")
    CompletionStage<Void> overTheBus(String entry) {
        return bus.request("book", entry).toCompletionStage().thenAccept(reply -> {});
    }

    @ConsumeEvent("book")
    @Pooled("bus")
    CompletionStage<String> bookFromTheBus(String entry) {
        book("bus", entry);
        return CompletableFuture.completedFuture(entry);
    }

    @Incoming("interrupted")
    Uni<Void> interrupted(String entry) {
        return Uni.createFrom()
                .<Void>emitter(end -> {
                    try {
                        Log.info("Waiting for the interrupt");
                        new CountDownLatch(1).await();
                    } catch (InterruptedException e) {
                        end.fail(e);
                    }
                })
                .runSubscriptionOn(pools.get("expensive"));
    }

    @Incoming("unawaited")
    @NonBlocking
    void unawaited(String entry) {
        bookUnawaited(entry);
    }

    @Pooled("unawaited")
    void bookUnawaited(String entry) {
        book("unawaited", entry);
    }

    @Incoming("worker")
    void onWorker(String entry) {
        bookFromWorker(entry);
    }

    @Pooled("worker")
    void bookFromWorker(String entry) {
        book("worker", entry);
    }

    @Incoming("processed")
    @Outgoing("stripped")
    Message<String> strip(Message<String> message) {
        return message.withPayload(message.getPayload().strip());
    }

    @Incoming("stripped")
    @Pooled("processed")
    CompletionStage<Void> processed(String entry) {
        return book("processed", entry);
    }

    @Incoming("partitioned")
    @Pooled("partitioned")
    CompletionStage<Void> partitioned(String entry) throws InterruptedException {
        allPartitions.countDown();
        allPartitions.await();
        return book("partitioned", entry);
    }

    @Incoming("answers")
    void answer(String question) {
        questions.get(question).complete(null);
    }

    @GET
    @Path("ask")
    public void askTwice() {
        List.of("1", "2").forEach(question -> questions.put(question, new CompletableFuture<>()));
        ask("1");
        ask("2");
    }

    @Pooled
    CompletionStage<Void> ask(String question) {
        shutdown.awaitDrain();
        Log.info("Waiting for an answer");
        return questions.get(question).thenRun(() -> note(question));
    }

    @Pooled
    void note(String question) {
        Log.infof("Answer %s has come", question);
    }

    @GET
    @Path("booked/{channel}")
    public String booked(String channel) {
        return String.join(",", booked.getOrDefault(channel, List.of()));
    }

    @GET
    @Path("held/{pool}")
    public int held(String pool) {
        return pools.get(pool).unfinishedTasks(0).counts().get(UnfinishedTask.State.AWAITING_ROOM);
    }

    @GET
    @Path("rejected/{pool}")
    public long rejected(String pool) {
        return pools.get(pool).stats().count(Outcome.REJECTED);
    }

    @GET
    @Path("resume/{pool}")
    public void resume(String pool) {
        pools.get(pool).resume();
    }

    @GET
    @Path("max-age/{channel}")
    public String maxAge(String channel) {
        return ConfigProvider.getConfig()
                .getOptionalValue(
                        "mp.messaging.incoming." + channel + ".throttled.unprocessed-record-max-age.ms", String.class)
                .orElse("unset");
    }

    /** Any code may have been put into its field. */
    @Singleton
    public static class Delegator {
        static Consumer<String> target = entry -> {};

        @Incoming("delegated")
        void read(String entry) {
            target.accept(entry);
        }
    }

    /** It has nothing to do with pools. */
    @Singleton
    public static class Bystander {
        @Incoming("unrelated")
        void read(String entry) {}
    }
}
