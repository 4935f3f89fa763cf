package dev.pooled.runtime.scheduler;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.pooled.Outcome;
import dev.pooled.PoolLimits;
import dev.pooled.RejectionPolicy;
import dev.pooled.TaskPriority;
import dev.pooled.runtime.base.Alarm;
import dev.pooled.runtime.engine.Probe;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/**
 * Drives the scheduler with random steps that use keys, priorities, rates, pauses and retries. After each it works out
 * from the tasks' histories alone which of them may start, and checks the rules against that.
 */
class SchedulingModelTest {

    private static final long TICK = MILLISECONDS.toNanos(20);
    private static final long RETRY_DELAY = 3 * TICK;

    private final Map<Task, List<Long>> starts = new HashMap<>();
    private final Set<Task> running = new LinkedHashSet<>();
    private final Map<Task, Long> retryDue = new HashMap<>();
    /** In the order of their acceptance. Those whose callers are still waiting for that come last. */
    private final List<Task> accepted = new ArrayList<>();

    private SimulatedPool pool;
    private Scheduling settings;
    private PoolLimits limits;
    private boolean paused;

    @Property(tries = 1_500, seed = "20270102", shrinking = ShrinkingMode.OFF)
    void keepsTheRules(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        start(random);
        for (int step = 0; step < 150; step++) {
            pool.beginStep();
            takeStep(random);
            pool.settle();
            checkState();
        }
        finishAll();
        assertTrue(pool.scheduler.isIdle(), "all tasks end");
        assertTrue(pool.scheduler.tasks.backlog.lanes.all().isEmpty(), "no key is kept");
    }

    private void start(SplittableRandom random) {
        starts.clear();
        accepted.clear();
        running.clear();
        retryDue.clear();
        paused = false;
        int max = random.nextInt(1, 5);
        limits = new PoolLimits(max, max, random.nextInt(4) * random.nextInt(12));
        Scheduling.Rates rates =
                new Scheduling.Rates(random.nextInt(3) / 2 * 2 * TICK, random.nextInt(3) / 2 * 5 * TICK);
        settings = new Scheduling(random.nextInt(3) / 2 + 1, null, rates, false, RETRY_DELAY, RETRY_DELAY);
        List<RejectionPolicy> policies =
                List.of(RejectionPolicy.ABORT, RejectionPolicy.BLOCK, RejectionPolicy.DISCARD_OLDEST);
        pool = new SimulatedPool(new EngineSettings(
                "test",
                limits,
                policies.get(random.nextInt(3)),
                false,
                false,
                Long.MAX_VALUE,
                false,
                0,
                0,
                1_000,
                settings));
        pool.onStart = this::checkStart;
    }

    private void takeStep(SplittableRandom random) {
        int action = random.nextInt(100);
        if (action < 45) {
            TaskKey key = random.nextInt(4) == 0 ? null : TaskKey.of(random.nextInt(4));
            TaskPriority priority = TaskPriority.values()[random.nextInt(5) / 2];
            pool.tasks.add(new Probe(
                    Traits.VOID, random.nextBoolean(), new TaskOptions(key, priority, random.nextInt(1, 4), null)));
            pool.submit(pool.tasks.size() - 1);
            accepted.add(pool.tasks.get(pool.tasks.size() - 1));
            accepted.sort(Comparator.comparing(task -> task.state == TaskState.BLOCKED));
        } else if (action < 75 && !running.isEmpty()) {
            finish(List.copyOf(running).get(random.nextInt(running.size())), random.nextInt(3) == 0);
        } else if (action < 92) {
            pool.advance(TICK);
        } else if (action < 96 && !pool.tasks.isEmpty()) {
            pool.end(random.nextInt(pool.tasks.size()), Outcome.CANCELLED);
        } else {
            setPaused(random.nextInt(3) == 0);
        }
    }

    private void setPaused(boolean pause) {
        paused = pause;
        pool.scheduler.setPaused(pause);
    }

    private void finish(Task task, boolean fails) {
        running.remove(task);
        if (fails && starts.get(task).size() < task.options().attempts()) {
            retryDue.put(task, pool.now + RETRY_DELAY);
        }
        pool.finish(
                pool.tasks.indexOf(task),
                fails ? Outcome.FAILED : Outcome.SUCCEEDED,
                pool.now / TICK % 2 == 0,
                retryDue.getOrDefault(task, Alarm.NEVER));
    }

    private void finishAll() {
        setPaused(false);
        for (int i = 0; i < 1_000; i++) {
            pool.beginStep();
            pool.settle();
            List.copyOf(running).forEach(task -> finish(task, false));
            pool.settle();
            pool.advance(TICK);
        }
    }

    private void checkStart(Task task) {
        assertFalse(paused, "a paused pool starts nothing");
        assertTrue(retryDue.getOrDefault(task, 0L) <= pool.now, "a retry waits");
        assertTrue(running.add(task), "attempts never overlap");
        retryDue.remove(task);
        boolean isFirstAttempt = !starts.containsKey(task);
        starts.computeIfAbsent(task, first -> new ArrayList<>()).add(pool.now);
        assertRate(starts.keySet().stream(), settings.rates().interval());
        if (task.options().key() != null) {
            assertRate(sameKeyAs(task), settings.rates().keyInterval());
            assertTrue(holdersOfKey(task) <= settings.maxRunningPerKey(), "few enough hold the key");
            assertTrue(
                    !isFirstAttempt
                            || sameKeyAs(task).takeWhile(other -> other != task).noneMatch(this::waitsForFirstStart),
                    "a key's tasks start in order");
        }
    }

    private void assertRate(Stream<? extends Task> tasks, long interval) {
        List<Long> times = startsOf(tasks);
        for (int i = 0; interval > 0 && i < times.size(); i++) {
            long span = pool.now - times.get(i);
            assertTrue(
                    times.size() - i <= (span + MILLISECONDS.toNanos(20)) / (double) interval + 1, "the rate is kept");
        }
    }

    private void checkState() {
        List<Task> unended =
                pool.tasks.stream().filter(task -> task.outcome() == null).toList();
        long withPlace =
                unended.stream().filter(task -> !task.state.waitsForRoom()).count();
        assertTrue(withPlace <= limits.maxSize() + limits.queueCapacity(), "the pool's room is kept");
        assertEquals(running.size(), pool.scheduler.snapshot().active());
        for (Task task : unended) {
            if (task.options().key() != null) {
                long queued = sameKeyAs(task)
                        .filter(other -> other.state == TaskState.QUEUED)
                        .count();
                assertTrue(queued <= (limits.queueCapacity() + 1) / 2, "a key has its share of the queue at most");
            }
            // One that waits for room also needs a place, which tasks between their attempts may have taken.
            boolean hasRoom = !task.state.waitsForRoom()
                    || (retryDue.keySet().stream().allMatch(other -> other.outcome() != null));
            assertFalse(
                    running.size() < limits.maxSize() && hasRoom && mayStart(task),
                    "no thread is idle beside a task that may start");
        }
    }

    private boolean mayStart(Task task) {
        if (paused
                || running.contains(task)
                || retryDue.getOrDefault(task, 0L) > pool.now
                || isTooSoon(starts.keySet().stream(), settings.rates().interval())) {
            return false;
        }
        if (task.options().key() == null) {
            return true;
        }
        boolean isNext = starts.containsKey(task)
                || (holdersOfKey(task) < settings.maxRunningPerKey()
                        && sameKeyAs(task)
                                        .filter(this::waitsForFirstStart)
                                        .findFirst()
                                        .orElseThrow()
                                == task);
        return isNext && !isTooSoon(sameKeyAs(task), settings.rates().keyInterval());
    }

    private boolean isTooSoon(Stream<? extends Task> tasks, long interval) {
        return interval > 0 && startsOf(tasks).stream().anyMatch(start -> pool.now - start < interval);
    }

    private List<Long> startsOf(Stream<? extends Task> tasks) {
        return tasks.flatMap(task -> starts.getOrDefault(task, List.of()).stream())
                .sorted()
                .toList();
    }

    private boolean waitsForFirstStart(Task task) {
        return task.outcome() == null && !starts.containsKey(task);
    }

    private long holdersOfKey(Task task) {
        return sameKeyAs(task)
                .filter(other -> running.contains(other) || (starts.containsKey(other) && other.outcome() == null))
                .count();
    }

    private Stream<Task> sameKeyAs(Task task) {
        return accepted.stream()
                .filter(other -> task.options().key().equals(other.options().key()));
    }
}
