package dev.pooled.services;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusProdModeTest;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@EnabledIfSystemProperty(named = "test.kafka.port", matches = "\\d+")
class KafkaTest {

    private static final List<String> HELD =
            List.of("direct", "blocking", "later", "unawaited", "worker", "processed", "bus", "whole");
    private static final List<String> CHANNELS = Stream.concat(
                    HELD.stream(),
                    Stream.of("partitioned", "answers", "unrelated", "interrupted", "delegated", "foreign", "cast"))
            .toList();
    private static final List<String> ENTRIES =
            IntStream.range(0, 200).mapToObj(String::valueOf).toList();

    @RegisterExtension
    static final QuarkusProdModeTest APP = Service.of(
            CHANNELS.stream().map(KafkaTest::settingsOf).collect(Collectors.joining()) + """
            kafka.auto.offset.reset=earliest
            kafka.graceful-shutdown=false
            kafka.poll-timeout=100
            quarkus.pooled.blocking.rejection-policy=block
            quarkus.pooled.foreign.queue-capacity=0
            quarkus.pooled.partitioned.max-size=8
            mp.messaging.incoming.partitioned.concurrency=4
            mp.messaging.incoming.processed.failure-strategy=ignore
            """,
            Ledger.class,
            Ledger.Delegator.class,
            Ledger.Bystander.class);

    private final String run = UUID.randomUUID().toString();
    private final Map<String, Object> broker =
            Map.of("bootstrap.servers", "127.0.0.1:" + Integer.getInteger("test.kafka.port"));
    private final Admin admin = Admin.create(broker);
    private final KafkaProducer<String, String> producer =
            new KafkaProducer<>(broker, new StringSerializer(), new StringSerializer());

    private Path log;
    private URI service;

    private static String settingsOf(String channel) {
        String pool = """
                quarkus.pooled.NAME.max-size=1
                quarkus.pooled.NAME.queue-capacity=0
                quarkus.pooled.NAME.paused=true
                """;
        return ("""
                mp.messaging.incoming.NAME.connector=smallrye-kafka
                mp.messaging.incoming.NAME.topic=NAME-${run}
                mp.messaging.incoming.NAME.group.id=NAME-${run}
                """ + (HELD.contains(channel) ? pool : "")).replace("NAME", channel);
    }

    @BeforeEach
    void createTopics(@TempDir Path folder) throws Exception {
        log = folder.resolve("service.log");
        admin.createTopics(CHANNELS.stream()
                        .map(channel ->
                                new NewTopic(channel + "-" + run, channel.equals("partitioned") ? 4 : 1, (short) 1))
                        .toList())
                .all()
                .get();
    }

    @AfterEach
    void stop() {
        APP.stop();
        producer.close();
        admin.close();
    }

    private void start(String... settings) {
        Map<String, String> all =
                new HashMap<>(Map.of("run", run, "kafka.bootstrap.servers", (String) broker.get("bootstrap.servers")));
        Stream.of(settings).map(setting -> setting.split("=")).forEach(setting -> all.put(setting[0], setting[1]));
        service = Service.start(APP, log, all);
    }

    private void send(String channel, int partition, List<String> entries) {
        entries.forEach(entry -> producer.send(new ProducerRecord<>(channel + "-" + run, partition, null, entry)));
        producer.flush();
    }

    private String get(String path) {
        return Service.get(service.resolve(path)).body();
    }

    private List<String> booked(String channel) {
        return List.of(get("/booked/" + channel).split(","));
    }

    private void awaitHeld(String pool) {
        Service.eventually(() -> assertThat(get("/held/" + pool)).as(pool).isEqualTo("1"));
    }

    @Test
    void aPoolWithNoRoomHoldsEachKindOfConsumerBack() {
        HELD.forEach(channel -> send(channel, 0, ENTRIES));
        start();
        HELD.forEach(this::awaitHeld);

        HELD.forEach(pool -> get("/resume/" + pool));

        Service.eventually(() -> assertThat(HELD)
                .allSatisfy(channel -> assertThat(booked(channel)).containsExactlyInAnyOrderElementsOf(ENTRIES)));
        assertThat(booked("direct")).isEqualTo(ENTRIES);
        assertThat(Service.read(log)).doesNotContain("ERROR", "nacked");
    }

    @Test
    void aMessageWhoseCallIsRefusedOnAnotherThreadComesAgain() {
        send("foreign", 0, ENTRIES);
        send("cast", 0, List.of("1"));
        start("quarkus.pooled.foreign.paused=true");
        Service.eventually(() -> assertThat(get("/rejected/foreign")).isEqualTo("1"));

        get("/resume/foreign");

        Service.eventually(() -> assertThat(booked("foreign")).isEqualTo(ENTRIES));
        Service.eventually(
                () -> assertThat(Service.read(log)).contains("Read offset 0").doesNotContain("nacked"));
    }

    @Test
    void theAgeLimitIsOffOnlyWhereAPoolMayHoldMessagesUp() {
        start(
                "mp.messaging.incoming.worker.throttled.unprocessed-record-max-age.ms=9000",
                "quarkus.log.category.\"io.smallrye.reactive.messaging.kafka\".level=DEBUG");

        assertThat(Stream.of("direct", "processed", "worker", "unrelated", "delegated")
                        .map(channel -> get("/max-age/" + channel)))
                .containsExactly("0", "0", "9000", "unset", "0");
        assertThat(Service.read(log))
                .contains("Will not health check throttled commit strategy for group 'direct-" + run);
    }

    @Test
    void messagesThatTheDrainGivesUpStayOnTheBroker() throws Exception {
        send("processed", 0, ENTRIES);
        send("interrupted", 0, ENTRIES);
        send("bus", 0, ENTRIES);
        send("whole", 0, ENTRIES);
        start("kafka.auto.commit.interval.ms=500", "quarkus.pooled.expensive.shutdown.timeout=0");
        awaitHeld("processed");
        awaitHeld("bus");
        awaitHeld("whole");
        Service.eventually(() -> assertThat(Service.read(log)).contains("Waiting for the interrupt"));

        APP.stop();

        assertThat(Service.read(log)).contains("Pool processed abandoned 1").doesNotContain("nacked");
        assertThat(admin.listConsumerGroupOffsets("processed-" + run)
                        .partitionsToOffsetAndMetadata()
                        .get()
                        .values())
                .extracting(OffsetAndMetadata::offset)
                .allMatch(offset -> offset == 0);
    }

    @Test
    void theDrainLetsATaskHaveTheAnswerThatItsOwnBeanReceives() {
        start();
        get("/ask");
        CompletableFuture<Void> stopped = CompletableFuture.runAsync(APP::stop);
        Service.eventually(() -> assertThat(Service.read(log)).contains("Waiting for an answer"));

        send("answers", 0, List.of("1", "2"));

        stopped.join();
        assertThat(Service.read(log))
                .contains("Answer 1 has come", "Answer 2 has come")
                .doesNotContain("abandoned");
    }

    @Test
    void withConcurrencyPartitionsRunSideBySideAndEachInOrder() {
        start();
        Service.eventually(() -> assertThat(admin.describeConsumerGroups(List.of("partitioned-" + run))
                        .all()
                        .toCompletionStage())
                .succeedsWithin(Service.PATIENCE)
                .satisfies(groups -> assertThat(groups.get("partitioned-" + run).members())
                        .hasSize(4)
                        .allMatch(
                                member -> member.assignment().topicPartitions().size() == 1)));

        IntStream.range(0, 4).forEach(partition -> send("partitioned", partition, entriesOf(partition)));

        Service.eventually(() -> assertThat(booked("partitioned")).hasSize(4 * ENTRIES.size()));
        IntStream.range(0, 4)
                .forEach(partition -> assertThat(booked("partitioned"))
                        .filteredOn(entry -> entry.startsWith(partition + ":"))
                        .isEqualTo(entriesOf(partition)));
    }

    private static List<String> entriesOf(int partition) {
        return ENTRIES.stream().map(entry -> partition + ":" + entry).toList();
    }
}
