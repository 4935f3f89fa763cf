package dev.pooled.runtime.engine;

import dev.pooled.Outcome;
import dev.pooled.PoolLimits;
import dev.pooled.RejectionPolicy;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** What a pool should do, written as plainly as possible. Tasks are numbers, and time is in ticks. */
class ReferencePool {

    static final int QUEUE_TIMEOUT = 4;
    static final int RUN_TIMEOUT = 9;

    final Set<Integer> onWorkers = new TreeSet<>();
    final Set<Integer> onCallers = new TreeSet<>();
    final Set<Integer> everStarted = new TreeSet<>();
    final Deque<Integer> queue = new ArrayDeque<>();
    final Deque<Integer> blocked = new ArrayDeque<>();
    final Map<Integer, Outcome> outcomes = new TreeMap<>();
    int threads;
    int callerRuns;

    private final RejectionPolicy policy;
    private final boolean threadsFirst;
    private final Set<Integer> bare = new HashSet<>();
    private final Map<Integer, Integer> since = new HashMap<>();
    private PoolLimits limits;
    private boolean draining;
    private boolean stopped;
    private int now;

    ReferencePool(PoolLimits limits, RejectionPolicy policy, boolean threadsFirst) {
        this.limits = limits;
        this.policy = policy;
        this.threadsFirst = threadsFirst;
    }

    void submit(int task, boolean isBare) {
        if (isBare) {
            bare.add(task);
        }
        if (draining) {
            outcomes.put(task, Outcome.REJECTED);
        } else if (!admit(task)) {
            overflow(task);
        }
    }

    private boolean admit(int task) {
        if (hasThread()) {
            start(task, onWorkers);
        } else if (queue.size() < limits.queueCapacity()) {
            enqueue(task);
        } else if (onWorkers.size() < limits.maxSize()) {
            start(task, onWorkers);
        } else {
            return false;
        }
        return true;
    }

    private boolean hasThread() {
        int busy = onWorkers.size();
        return busy < limits.maxSize() && (threadsFirst || busy == 0 || busy < threads || busy < limits.coreSize());
    }

    private void overflow(int task) {
        Optional<Integer> oldest =
                queue.stream().filter(queued -> !bare.contains(queued)).findFirst();
        if (policy == RejectionPolicy.CALLER_RUNS) {
            callerRuns++;
            start(task, onCallers);
        } else if (policy == RejectionPolicy.BLOCK) {
            blocked.add(task);
        } else if (policy == RejectionPolicy.DISCARD_OLDEST && oldest.isPresent()) {
            end(oldest.get(), Outcome.DISCARDED);
            enqueue(task);
        } else {
            end(task, policy == RejectionPolicy.ABORT || bare.contains(task) ? Outcome.REJECTED : Outcome.DISCARDED);
        }
    }

    void finish(int task, Outcome outcome) {
        end(task, outcome);
        onWorkers.remove(task);
        onCallers.remove(task);
        moveUp(false);
    }

    void cancel(int task) {
        end(task, Outcome.CANCELLED);
        moveUp(false);
    }

    void resize(PoolLimits next) {
        boolean raisedMax = next.maxSize() > limits.maxSize();
        limits = next;
        moveUp(raisedMax);
    }

    void tick() {
        now++;
        for (int task : List.copyOf(queue)) {
            if (!bare.contains(task) && now - since.get(task) >= QUEUE_TIMEOUT) {
                end(task, Outcome.EXPIRED);
            }
        }
        running().stream()
                .filter(task -> now - since.get(task) >= RUN_TIMEOUT)
                .forEach(task -> end(task, Outcome.TIMED_OUT));
        moveUp(false);
    }

    void drain() {
        draining = true;
        List.copyOf(blocked).forEach(task -> end(task, Outcome.REJECTED));
    }

    void stop() {
        drain();
        stopped = true;
        Stream.concat(running().stream(), List.copyOf(queue).stream()).forEach(task -> end(task, Outcome.ABANDONED));
        moveUp(false);
    }

    List<Integer> running() {
        return Stream.concat(onWorkers.stream(), onCallers.stream()).toList();
    }

    private void moveUp(boolean raisedMax) {
        while (!queue.isEmpty()
                && onWorkers.size() < limits.maxSize()
                && (raisedMax || hasThread() || queue.size() > limits.queueCapacity())) {
            start(queue.remove(), onWorkers);
        }
        while (!blocked.isEmpty() && admit(blocked.peek())) {
            blocked.remove();
        }
        threads = Math.max(onWorkers.size(), stopped ? 0 : Math.min(threads, limits.maxSize()));
    }

    private void enqueue(int task) {
        queue.add(task);
        since.put(task, now);
    }

    private void start(int task, Set<Integer> where) {
        where.add(task);
        everStarted.add(task);
        since.put(task, now);
        threads = Math.max(threads, onWorkers.size());
    }

    private void end(int task, Outcome outcome) {
        outcomes.putIfAbsent(task, outcome);
        queue.remove(task);
        blocked.remove(task);
    }
}
