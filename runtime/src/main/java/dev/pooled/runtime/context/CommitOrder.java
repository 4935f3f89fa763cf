package dev.pooled.runtime.context;

import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/**
 * Lets transactions that have a key in common act on their ends in the order of their commits. A transaction that has had to wait
 * for another's locks commits after it, but its thread may well be the first to get on.
 */
final class CommitOrder {

    /** For each key, the turn of the last transaction that has begun to commit. */
    private final Map<Object, CompletableFuture<Void>> last = new ConcurrentHashMap<>();

    /** The thread of each transaction that has begun to commit and has not ended. */
    private final Queue<Thread> committing = new ConcurrentLinkedQueue<>();

    /** Whether this thread is in the middle of a commit, as in its observers. A later turn cannot come before it has returned to that. */
    boolean isCommitting() {
        return committing.contains(Thread.currentThread());
    }

    /** Runs an action when a transaction has ended, and those of the earlier ones with any of its keys have been run. */
    CompletableFuture<Void> append(Set<Object> keys, CompletableFuture<?> ended, Runnable action) {
        Thread thread = Thread.currentThread();
        committing.add(thread);
        ended.whenComplete((any, failure) -> committing.remove(thread));
        CompletableFuture<Void> turn = link(keys, ended, action);
        turn.whenComplete((none, failure) -> keys.forEach(key -> last.remove(key, turn)));
        return turn;
    }

    /** One transaction at a time, so that no two wait for each other. */
    private synchronized CompletableFuture<Void> link(Set<Object> keys, CompletableFuture<?> ended, Runnable action) {
        Stream<CompletableFuture<?>> earlier = keys.stream().flatMap(key -> Stream.ofNullable(last.get(key)));
        CompletableFuture<Void> turn = CompletableFuture.allOf(
                        Stream.concat(Stream.of(ended), earlier.distinct()).toArray(CompletableFuture[]::new))
                .thenRun(action);
        keys.forEach(key -> last.put(key, turn));
        return turn;
    }
}
