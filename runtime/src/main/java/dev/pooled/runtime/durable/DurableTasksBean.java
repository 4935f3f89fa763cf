package dev.pooled.runtime.durable;

import dev.pooled.DurableTasks;
import dev.pooled.Pools;
import dev.pooled.StoredTask;
import dev.pooled.runtime.durable.claim.StoredAttempt;
import io.quarkus.runtime.BlockingOperationControl;
import io.quarkus.runtime.BlockingOperationNotAllowedException;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;

/** The application's way to the stored tasks. */
@ApplicationScoped
public class DurableTasksBean implements DurableTasks {

    private final DurableRuntime runtime;
    private final Pools pools;

    /** One caller at a time, which leaves a connection for claims and heartbeats. */
    private final Lock turn = new ReentrantLock();

    DurableTasksBean(DurableRuntime runtime, Pools pools) {
        this.runtime = runtime;
        this.pools = pools;
    }

    @Override
    public long count(String pool, StoredTask.State state) {
        return withMethodsOf(pool, methods -> runtime.stored().count(methods, state));
    }

    @Override
    public List<StoredTask> list(String pool, StoredTask.State state, int limit) {
        if (limit < 0) {
            throw new IllegalArgumentException("limit is " + limit + " but must not be negative");
        }
        return withMethodsOf(pool, methods -> runtime.stored().list(methods, state, limit));
    }

    @Override
    public boolean retry(String pool, String id) {
        boolean retried =
                withMethodsOf(pool, methods -> isId(id) && runtime.stored().retry(methods, id));
        if (retried) {
            runtime.replica().expect(pool);
        }
        return retried;
    }

    @Override
    public Optional<StoredTask> current() {
        return StoredAttempt.current();
    }

    @Override
    public boolean delete(String pool, String id) {
        return withMethodsOf(pool, methods -> isId(id) && runtime.stored().delete(methods, id));
    }

    /** Some text, such as a NUL, would make the database fail rather than find nothing. */
    private static boolean isId(String text) {
        return text.matches("[\\w-]+");
    }

    private <T> T withMethodsOf(String pool, Function<List<String>, T> query) {
        if (!BlockingOperationControl.isBlockingAllowed()) {
            throw new BlockingOperationNotAllowedException(
                    "DurableTasks waits for the database. Call it from a worker thread.");
        }
        turn.lock();
        try {
            List<String> methods = runtime.stored().methodsOf(pool);
            // This throws for a misspelt pool. One that is gone, but has rows left, is still served.
            if (methods.isEmpty()) {
                pools.get(pool);
            }
            return query.apply(methods);
        } finally {
            turn.unlock();
        }
    }
}
