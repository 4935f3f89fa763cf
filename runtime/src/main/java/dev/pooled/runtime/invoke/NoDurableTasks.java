package dev.pooled.runtime.invoke;

import dev.pooled.DurableTasks;
import dev.pooled.StoredTask;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;

/** The stored tasks of an application that has nowhere to store any. */
@Singleton
public class NoDurableTasks implements DurableTasks {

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
}
