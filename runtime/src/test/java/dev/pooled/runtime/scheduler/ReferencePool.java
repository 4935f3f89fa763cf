package dev.pooled.runtime.scheduler;

import dev.pooled.Outcome;
import dev.pooled.PoolLimits;
import dev.pooled.RejectionPolicy;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a pool should do, written as plainly as possible. Tasks are numbers, and time is in ticks. */
class ReferencePool {

    static final int MAX_PENDING_STAGES = 2;

    record Call(boolean bare, boolean followUp, boolean inTransaction) {}

    final List<Call> calls = new ArrayList<>();
    final Set<Integer> held = new TreeSet<>();
    final Deque<Integer> queue = new ArrayDeque<>();
    final Set<Integer> onWorkers = new TreeSet<>();
    final Set<Integer> pendingStages = new TreeSet<>();
    final Set<Integer> everStarted = new TreeSet<>();
    final Set<Integer> interrupted = new TreeSet<>();
    final Map<Integer, Outcome> outcomes = new TreeMap<>();
    int threads;
    int callerRuns;

    private final RejectionPolicy policy;
    private final boolean threadsFirst;

    // A timeout of 0 is none.
    private final int queueTimeout;
    private final int runTimeout;

    private final Set<Integer> everHeld = new TreeSet<>();
    /** Those that have been accepted come before those whose callers are still waiting for that. */
    private final List<Integer> waitingForRoom = new ArrayList<>();

    private final Set<Integer> onCallers = new TreeSet<>();

    /** For each task that runs inside another, that other. */
    private final Map<Integer, Integer> outer = new TreeMap<>();

    private final Map<Integer, Integer> since = new HashMap<>();
    private PoolLimits limits;
    private boolean draining;
    private boolean stopped;
    private int now;

    ReferencePool(PoolLimits limits, RejectionPolicy policy, boolean threadsFirst, int queueTimeout, int runTimeout) {
        this.queueTimeout = queueTimeout;
        this.runTimeout = runTimeout;
        this.limits = limits;
        this.policy = policy;
        this.threadsFirst = threadsFirst;
    }

    void submit(int task) {
        if ((held.remove(task) || isWelcome(task)) && !admit(task)) {
            overflow(task);
        }
        moveUp(false);
    }

    void hold(int task) {
        if (isWelcome(task)) {
            held.add(task);
            everHeld.add(task);
        }
    }

    void submitNested(int parent, int task) {
        if (!isWelcome(task)) {
            return;
        }
        if (onWorkers.size() < limits.maxSize()) {
            start(task, onWorkers);
        } else {
            runInside(parent, task);
        }
    }

    void help(int waiter, int task) {
        if (queue.remove(task) || waitingForRoom.remove((Object) task)) {
            runInside(waiter, task);
            moveUp(false);
        }
    }

    private void runInside(int parent, int task) {
        callerRuns++;
        outer.put(task, parent);
        start(task, onCallers);
    }

    private boolean isWelcome(int task) {
        if (stopped || (draining && !calls.get(task).followUp()) || pendingStages.size() >= MAX_PENDING_STAGES) {
            end(task, Outcome.REJECTED);
        }
        return !outcomes.containsKey(task);
    }

    private boolean admit(int task) {
        boolean belowMax = onWorkers.size() < limits.maxSize();
        if (hasThread() || (belowMax && calls.get(task).followUp())) {
            start(task, onWorkers);
        } else if (queue.size() < limits.queueCapacity()) {
            enqueue(task);
        } else if (belowMax) {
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
        Call call = calls.get(task);
        Optional<Integer> oldest =
                queue.stream().filter(queued -> !calls.get(queued).bare()).findFirst();
        if (policy == RejectionPolicy.CALLER_RUNS && !call.inTransaction()) {
            callerRuns++;
            start(task, onCallers);
        } else if (policy == RejectionPolicy.BLOCK || policy == RejectionPolicy.CALLER_RUNS) {
            waitingForRoom.add(task);
            waitingForRoom.sort(Comparator.comparing(each -> !isAccepted(each)));
        } else if (policy == RejectionPolicy.DISCARD_OLDEST && oldest.isPresent()) {
            end(oldest.get(), Outcome.DISCARDED);
            enqueue(task);
        } else {
            end(task, policy == RejectionPolicy.ABORT || call.bare() ? Outcome.REJECTED : Outcome.DISCARDED);
        }
    }

    /** An outcome of null means that the body returned an unfinished stage. */
    void finish(int task, Outcome outcome) {
        if (outcome != null) {
            end(task, outcome);
        } else if (!outcomes.containsKey(task)) {
            pendingStages.add(task);
        }
        onWorkers.remove(task);
        onCallers.remove(task);
        outer.remove(task);
        moveUp(false);
    }

    void endFromOutside(int task, Outcome outcome) {
        end(task, outcome);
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
            if (!calls.get(task).bare() && queueTimeout > 0 && now - since.get(task) >= queueTimeout) {
                end(task, Outcome.EXPIRED);
            }
        }
        List<Integer> overdue = everStarted.stream()
                .filter(task -> runTimeout > 0 && now - since.get(task) >= runTimeout)
                .toList();
        overdue.forEach(task -> end(task, Outcome.TIMED_OUT));
        overdue.stream().filter(running()::contains).forEach(interrupted::add);
        moveUp(false);
    }

    void drain() {
        draining = true;
        for (int task : List.copyOf(waitingForRoom)) {
            if (isBlocked(task) && !calls.get(task).followUp() && !everHeld.contains(task)) {
                end(task, Outcome.REJECTED);
            }
        }
    }

    void stop() {
        drain();
        stopped = true;
        IntStream.range(0, calls.size()).forEach(task -> end(task, Outcome.ABANDONED));
        moveUp(false);
    }

    private boolean isAccepted(int task) {
        return calls.get(task).inTransaction() || everHeld.contains(task);
    }

    boolean isBlocked(int task) {
        return waitingForRoom.contains(task) && !calls.get(task).inTransaction();
    }

    boolean isIdle() {
        return outcomes.size() == calls.size() && running().isEmpty();
    }

    private List<Integer> running() {
        return Stream.concat(onWorkers.stream(), onCallers.stream()).toList();
    }

    /** The running tasks that have no other running inside them. */
    List<Integer> innermost() {
        return running().stream().filter(task -> !outer.containsValue(task)).toList();
    }

    List<Integer> innermostOnWorkers() {
        return innermost().stream()
                .filter(task -> onWorkers.contains(task) || outer.containsKey(task))
                .toList();
    }

    private void moveUp(boolean raisedMax) {
        while (!queue.isEmpty()
                && onWorkers.size() < limits.maxSize()
                && (raisedMax
                        || hasThread()
                        || queue.size() > limits.queueCapacity()
                        || queue.stream().anyMatch(task -> calls.get(task).followUp()))) {
            start(queue.remove(), onWorkers);
        }
        while (!waitingForRoom.isEmpty() && admit(waitingForRoom.get(0))) {
            waitingForRoom.remove(0);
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
        Stream.of(held, queue, waitingForRoom, pendingStages).forEach(tasks -> tasks.remove(task));
    }
}
