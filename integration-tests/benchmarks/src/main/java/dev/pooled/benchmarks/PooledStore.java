package dev.pooled.benchmarks;

import dev.pooled.PoolKey;
import dev.pooled.Pooled;
import io.quarkus.arc.Unremovable;
import io.quarkus.arc.properties.IfBuildProperty;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Transactional;
import java.sql.SQLException;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import javax.sql.DataSource;

/** The extension's durable tasks. */
@ApplicationScoped
@Unremovable
@IfBuildProperty(name = "quarkus.datasource.db-kind", stringValue = "postgresql")
class PooledStore implements JobStore {

    private final DataSource source;

    PooledStore(DataSource source) {
        this.source = source;
    }

    /** With none of the tasks that an earlier run has left. */
    static PooledStore open() throws SQLException {
        PooledStore store = Application.bean(PooledStore.class);
        Postgres.run("truncate pooled_tasks, pooled_wakeups");
        Postgres.emptySchema("");
        return store;
    }

    DataSource source() {
        return source;
    }

    @Override
    @Pooled(value = "stored", durable = true)
    public void add() {
        DurableWork.run();
    }

    @Pooled(value = "stored", durable = true)
    @Transactional
    void write() {
        DurableWork.run();
        Postgres.writeRow(source);
    }

    @Pooled(value = "stored-by-key", durable = true)
    void addWithKey(@PoolKey int key) {
        KeyedDurableWork.run(key);
    }

    @Pooled(value = "stored-for-later", durable = true)
    void keep(String text) {}

    @Pooled(value = "stored-for-replicas", durable = true)
    void await() {
        Replicas.run();
    }

    @Pooled(value = "stored-for-replicas", durable = true)
    void awaitWithKey(@PoolKey int key) {
        Replicas.run();
    }

    @Override
    public void addMany(int count) {
        inOneTransaction(count, i -> add());
    }

    @Override
    public void addWriters(int count) {
        inOneTransaction(count, i -> write());
    }

    @Transactional
    void inOneTransaction(int calls, IntConsumer call) {
        IntStream.range(0, calls).forEach(call);
    }
}
