package dev.pooled.runtime.scheduler;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.pooled.Outcome;
import dev.pooled.PoolLimits;
import dev.pooled.RejectionPolicy;
import dev.pooled.runtime.base.Alarm;
import dev.pooled.runtime.engine.Rig;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tuple;

/** Drives the scheduler and {@link ReferencePool} with the same random steps, and compares them after each. */
class ModelTest {

    /** Each with its share of the steps. */
    enum Action {
        SUBMIT(40),
        EXECUTE(10),
        FOLLOW_UP(10),
        SUBMIT_IN_TRANSACTION(12),
        HOLD(8),
        COMMIT(8),
        NEST(12),
        HELP(8),
        FINISH(35),
        FAIL(5),
        RETURN_STAGE(8),
        END_STAGE(8),
        CANCEL(12),
        RESIZE(10),
        TICK(35),
        DRAIN(1),
        STOP(1);

        final int weight;

        Action(int weight) {
            this.weight = weight;
        }
    }

    record Step(Action action, int pick, PoolLimits limits) {}

    private SimulatedPool pool;
    private ReferencePool model;

    @Property(tries = 3_000, seed = "20270101", shrinking = ShrinkingMode.OFF)
    void behavesLikeTheReference(
            @ForAll("policies") RejectionPolicy policy,
            @ForAll boolean threadsFirst,
            @ForAll boolean expires,
            @ForAll boolean timesOut,
            @ForAll("limits") PoolLimits limits,
            @ForAll("steps") List<Step> steps) {
        int queueTimeout = expires ? 4 : 0;
        int runTimeout = timesOut ? 7 : 0;
        model = new ReferencePool(limits, policy, threadsFirst, queueTimeout, runTimeout);
        pool = new SimulatedPool(new EngineSettings(
                "test",
                limits,
                policy,
                threadsFirst,
                false,
                Long.MAX_VALUE,
                false,
                queueTimeout,
                runTimeout,
                ReferencePool.MAX_PENDING_STAGES,
                Rig.DEFAULT_SCHEDULING));
        for (Step step : steps) {
            if (step.action() == Action.TICK) {
                model.tick();
                pool.tick();
            } else {
                pool.beginStep();
                offer(step);
                moveOn(step);
                pool.settle();
            }
            compare();
        }
    }

    private void offer(Step step) {
        switch (step.action()) {
            case SUBMIT -> submit(newTask(Traits.RESULT, false, false));
            case EXECUTE -> submit(newTask(Traits.BARE, false, false));
            case FOLLOW_UP -> submit(newTask(Traits.VOID, true, false));
            case SUBMIT_IN_TRANSACTION -> submit(newTask(Traits.VOID, step.pick() % 4 == 0, true));
            case HOLD -> {
                int task = newTask(Traits.VOID, false, false);
                model.hold(task);
                pool.hold(task);
            }
            case COMMIT -> pick(model.held, step, this::submit);
            case NEST ->
                pick(model.innermostOnWorkers(), step, parent -> {
                    int task = newTask(Traits.RESULT, true, false);
                    model.submitNested(parent, task);
                    pool.submitNested(parent, task);
                });
            case HELP ->
                pick(
                        model.innermostOnWorkers(),
                        step,
                        waiter -> pick(allTasks(), step, task -> {
                            model.help(waiter, task);
                            pool.help(waiter, task);
                        }));
            default -> {}
        }
    }

    private void moveOn(Step step) {
        switch (step.action()) {
            case FINISH -> finish(step, Outcome.SUCCEEDED);
            case FAIL -> finish(step, Outcome.FAILED);
            case RETURN_STAGE -> finish(step, null);
            case END_STAGE -> pick(model.pendingStages, step, task -> end(task, Outcome.SUCCEEDED));
            case CANCEL -> pick(allTasks(), step, task -> end(task, Outcome.CANCELLED));
            case RESIZE -> {
                model.resize(step.limits());
                pool.scheduler.resize(step.limits());
                pool.settle();
                pool.wakeIdleWorkers();
            }
            case DRAIN -> {
                model.drain();
                pool.scheduler.shutdown.drain(Alarm.NEVER);
            }
            case STOP -> {
                model.stop();
                pool.scheduler.shutdown.stop();
                pool.wakeIdleWorkers();
            }
            default -> {}
        }
    }

    private int newTask(Traits kind, boolean followUp, boolean inTransaction) {
        model.calls.add(new ReferencePool.Call(kind == Traits.BARE, followUp, inTransaction));
        return pool.newTask(kind, followUp, inTransaction);
    }

    private void submit(int task) {
        model.submit(task);
        pool.submit(task);
    }

    private void finish(Step step, Outcome outcome) {
        pick(model.innermost(), step, task -> {
            model.finish(task, outcome);
            pool.finish(task, outcome, step.pick() % 2 == 0, Alarm.NEVER);
        });
    }

    private void end(int task, Outcome outcome) {
        model.endFromOutside(task, outcome);
        pool.end(task, outcome);
    }

    private List<Integer> allTasks() {
        return IntStream.range(0, pool.tasks.size()).boxed().toList();
    }

    private static void pick(Collection<Integer> candidates, Step step, IntConsumer action) {
        if (!candidates.isEmpty()) {
            action.accept(List.copyOf(candidates).get(step.pick() % candidates.size()));
        }
    }

    private void compare() {
        Snapshot stats = pool.scheduler.snapshot();
        assertEquals(
                List.of(
                        model.onWorkers.size(),
                        model.queue.size(),
                        model.threads,
                        model.pendingStages.size(),
                        model.callerRuns),
                List.of(stats.active(), stats.queued(), stats.threads(), stats.pendingStages(), (int)
                        stats.callerRuns()),
                "active, queued, threads, pending stages, caller-runs");
        assertEquals(pool.tasks.size(), stats.submitted());
        assertEquals(model.isIdle(), pool.scheduler.isIdle(), "idle");
        for (Outcome outcome : Outcome.values()) {
            assertEquals(Collections.frequency(model.outcomes.values(), outcome), stats.count(outcome));
        }
        for (int i = 0; i < pool.tasks.size(); i++) {
            Task task = pool.tasks.get(i);
            assertEquals(model.outcomes.get(i), task.outcome(), "outcome");
            assertEquals(model.everStarted.contains(i), task.hasStarted(), "started");
            assertEquals(model.interrupted.contains(i), task.hasStarted() && task.run.interruptPending, "interrupted");
            assertEquals(model.isBlocked(i), task.waiter != null && !task.waiter.released, "its caller is held up");
        }
    }

    @Provide
    Arbitrary<RejectionPolicy> policies() {
        return Arbitraries.of(EnumSet.complementOf(EnumSet.of(RejectionPolicy.CUSTOM)));
    }

    @Provide
    Arbitrary<PoolLimits> limits() {
        Arbitrary<Integer> small = Arbitraries.of(0, 1, 2, 3);
        return Combinators.combine(small, small, small)
                .as((core, extra, queue) -> new PoolLimits(core, Math.max(core + extra / 2, 1), queue));
    }

    @Provide
    Arbitrary<List<Step>> steps() {
        Arbitrary<Action> actions = Arbitraries.frequency(Arrays.stream(Action.values())
                .map(action -> Tuple.of(action.weight, action))
                .toList());
        return Combinators.combine(actions, Arbitraries.integers().between(0, 100), limits())
                .as(Step::new)
                .list()
                .ofSize(60);
    }
}
