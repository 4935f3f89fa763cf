package dev.pooled.runtime.durable;

import static java.util.Objects.requireNonNull;

import dev.pooled.StoredTask;
import dev.pooled.TaskQuery;
import dev.pooled.runtime.durable.sql.StoredTasks;
import dev.pooled.runtime.durable.sql.TaskFilter;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A query, which is turned into SQL only when it ends. */
final class StoredQuery implements TaskQuery {

    private final DurableTasksBean tasks;

    /** Asking for it checks the names of pools and methods, which may take the database. */
    private final Function<StoredTasks, TaskFilter> filter;

    private final boolean joinsTransaction;

    StoredQuery(DurableTasksBean tasks, Function<StoredTasks, TaskFilter> filter, boolean joinsTransaction) {
        this.tasks = tasks;
        this.filter = filter;
        this.joinsTransaction = joinsTransaction;
    }

    private StoredQuery narrow(BiFunction<TaskFilter, StoredTasks, TaskFilter> narrowing) {
        return new StoredQuery(tasks, table -> narrowing.apply(filter.apply(table), table), joinsTransaction);
    }

    @Override
    public StoredQuery pool(String pool) {
        requireNonNull(pool, "pool");
        return narrow((rows, table) -> rows.methods(tasks.methodsOf(pool, table)));
    }

    @Override
    public StoredQuery method(String id) {
        requireNonNull(id, "id");
        return narrow((rows, table) -> rows.methods(List.of(tasks.requireMethod(id, table))));
    }

    @Override
    public StoredQuery key(@Nullable Object key) {
        String hash = tasks.hashOf(key);
        return narrow((rows, table) -> rows.key(hash));
    }

    @Override
    public StoredQuery state(StoredTask.State state) {
        requireNonNull(state, "state");
        return narrow((rows, table) -> rows.state(state));
    }

    StoredQuery id(String id) {
        return narrow((rows, table) -> rows.id(id));
    }

    StoredQuery duplicatesOf(String hash) {
        return narrow((rows, table) -> rows.duplicatesOf(hash));
    }

    StoredQuery noKey() {
        return narrow((rows, table) -> rows.noKey());
    }

    @Override
    public long count() {
        return tasks.withTable(joinsTransaction, table -> table.count(filter.apply(table)));
    }

    @Override
    public List<StoredTask> list(int limit) {
        if (limit < 0) {
            throw new IllegalArgumentException("limit is " + limit + " but must not be negative");
        }
        return tasks.withTable(joinsTransaction, table -> table.list(filter.apply(table), limit)).stream()
                .map(tasks::viewOf)
                .toList();
    }

    @Override
    public long retry() {
        return change(StoredTasks.Change.Plain.RETRY, null);
    }

    @Override
    public long delete() {
        return change(StoredTasks.Change.Plain.DELETE, null);
    }

    long change(StoredTasks.Change change, @Nullable Predicate<byte[]> onlyWithData) {
        Set<String> woken = new HashSet<>();
        long changed = tasks.withTable(
                joinsTransaction, table -> table.change(change, filter.apply(table), onlyWithData, woken::add));
        if (changed > 0) {
            tasks.announce(joinsTransaction, woken, change == StoredTasks.Change.Plain.RETRY);
        }
        return changed;
    }
}
