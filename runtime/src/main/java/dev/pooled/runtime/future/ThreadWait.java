package dev.pooled.runtime.future;

import dev.pooled.runtime.engine.CurrentThread;
import dev.pooled.runtime.scheduler.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;

/**
 * The time during which a thread waits for a future. Every task and stage on that thread's stack is then waiting for the
 * future too, and is linked to it so that a {@link HelpingJoin} can see that.
 */
final class ThreadWait implements AutoCloseable {

    /** For a future that turned out to be done. */
    static final ThreadWait NONE = new ThreadWait(List.of());

    private final List<Runnable> undo;

    private ThreadWait(List<Runnable> undo) {
        this.undo = undo;
    }

    static ThreadWait begin(CompletionStage<?> future) {
        List<Link> links = new ArrayList<>();
        StageAction.current().forEach(action -> links.add(action.awaited));
        for (Task task : CurrentThread.tasks()) {
            if (task instanceof Producer producer) {
                links.add(producer.awaited());
            }
        }
        List<Runnable> undo = new ArrayList<>();
        for (Link link : links) {
            CompletionStage<?> before = link.target();
            undo.add(() -> link.to(before));
            link.to(future);
        }
        return new ThreadWait(undo);
    }

    @Override
    public void close() {
        if (this != NONE) {
            undo.forEach(Runnable::run);
        }
    }
}
