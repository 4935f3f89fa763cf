package dev.pooled.runtime.engine;

import dev.pooled.runtime.scheduler.Continuation;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/** Work that a body leaves unfinished, until a test ends it. */
public class TestStage implements Continuation {

    final CompletableFuture<Object> end = new CompletableFuture<>();
    volatile boolean closed;

    @Override
    public void whenDone(BiConsumer<Object, Throwable> callback) {
        end.whenComplete(callback);
    }

    @Override
    public void close() {
        closed = true;
    }
}
