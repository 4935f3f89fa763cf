package dev.pooled.benchmarks;

import com.github.kagkarlsson.scheduler.SchedulerClient;
import com.github.kagkarlsson.scheduler.task.TaskInstance;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Transactions that store calls, on the same data source and transaction manager. Nothing runs the calls. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class StoringCalls {

    @Param({"POOLED", "DB_SCHEDULER", "DB_SCHEDULER_BATCH"})
    public Contender contender;

    @Param({"1", "100"})
    public int calls;

    @Param({"20", "10000"})
    public int characters;

    private PooledStore store;
    private SchedulerClient client;
    private String text;

    @Setup
    public void open() throws SQLException {
        store = PooledStore.open();
        Postgres.emptySchema(DbSchedulerStore.TABLE);
        client = SchedulerClient.Builder.create(store.source())
                .tableName("benchmark_peer.scheduled_tasks")
                .build();
        text = new Random(1)
                .ints(characters, 'a', 'z' + 1)
                .mapToObj(Character::toString)
                .collect(Collectors.joining());
    }

    @Benchmark
    public void transaction(Caller caller) {
        switch (contender) {
            case POOLED -> store.inOneTransaction(calls, i -> store.keep(text));
            case DB_SCHEDULER ->
                store.inOneTransaction(calls, i -> client.scheduleIfNotExists(instance(), Instant.now()));
            default ->
                store.inOneTransaction(
                        1,
                        i -> client.scheduleBatch(
                                Stream.<TaskInstance<?>>generate(this::instance)
                                        .limit(calls)
                                        .toList(),
                                Instant.now()));
        }
    }

    private TaskInstance<String> instance() {
        return new TaskInstance<>("keep", UUID.randomUUID().toString(), text);
    }
}
