package dev.pooled.runtime.invoke;

import dev.pooled.DurableTasks;
import dev.pooled.Pools;
import dev.pooled.StoredTask;
import dev.pooled.TaskQuery;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The stored tasks of an application that has nowhere to store any. */
@Singleton
public class NoDurableTasks implements DurableTasks {

    private final Pools pools;

    NoDurableTasks(Pools pools) {
        this.pools = pools;
    }

    @Override
    public TaskQuery query() {
        return new NoTasks(pools);
    }

    @Override
    public boolean cancel(String method, @Nullable Object key) {
        throw DurableCatalog.noSuchMethod(method, Set.of());
    }

    @Override
    public long count(String pool, StoredTask.State state) {
        return 0;
    }

    @Override
    public List<StoredTask> list(String pool, StoredTask.State state, int limit) {
        return List.of();
    }

    @Override
    public boolean retry(String pool, String id) {
        return false;
    }

    @Override
    public boolean delete(String pool, String id) {
        return false;
    }

    @Override
    public Optional<StoredTask> current() {
        return Optional.empty();
    }

    private record NoTasks(Pools pools) implements TaskQuery {

        @Override
        public TaskQuery pool(String pool) {
            pools.get(pool);
            return this;
        }

        @Override
        public TaskQuery method(String id) {
            throw DurableCatalog.noSuchMethod(id, Set.of());
        }

        @Override
        public TaskQuery key(@Nullable Object key) {
            return this;
        }

        @Override
        public TaskQuery state(StoredTask.State state) {
            return this;
        }

        @Override
        public long count() {
            return 0;
        }

        @Override
        public List<StoredTask> list(int limit) {
            return List.of();
        }

        @Override
        public long retry() {
            return 0;
        }

        @Override
        public long delete() {
            return 0;
        }
    }
}
