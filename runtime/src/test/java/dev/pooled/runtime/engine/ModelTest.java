package dev.pooled.runtime.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Outcome;
import dev.pooled.PoolLimits;
import dev.pooled.RejectionPolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tuple;

/** Drives a real engine and {@link ReferencePool} with the same random steps, and compares them after each. */
class ModelTest {

    enum Action {
        SUBMIT,
        EXECUTE,
        FINISH,
        FAIL,
        CANCEL,
        RESIZE,
        TICK,
        DRAIN,
        STOP
    }

    record Step(Action action, int pick, PoolLimits limits) {}

    private Rig rig;
    private ReferencePool model;
    private List<TestTask> tasks;
    private List<Thread> submitters;

    @Property(tries = 300, seed = "20270101", shrinking = ShrinkingMode.OFF)
    void behavesLikeTheReference(
            @ForAll RejectionPolicy policy,
            @ForAll boolean threadsFirst,
            @ForAll("limits") PoolLimits limits,
            @ForAll("steps") List<Step> steps)
            throws InterruptedException {
        RejectionPolicy handlersChoice =
                RejectionPolicy.values()[steps.get(0).pick() % RejectionPolicy.CUSTOM.ordinal()];
        model = new ReferencePool(limits, policy == RejectionPolicy.CUSTOM ? handlersChoice : policy, threadsFirst);
        tasks = new ArrayList<>();
        submitters = new ArrayList<>();
        try (Rig started = new Rig()) {
            rig = started;
            rig.policy = policy;
            rig.handler = (task, stats) -> handlersChoice;
            rig.threadsFirst = threadsFirst;
            rig.queueTimeout = ReferencePool.QUEUE_TIMEOUT;
            rig.runTimeout = ReferencePool.RUN_TIMEOUT;
            rig.start(limits.coreSize(), limits.maxSize(), limits.queueCapacity());
            for (Step step : steps) {
                take(step);
                Rig.eventually(this::compare);
            }
        }
        assertThat(tasks).allMatch(task -> task.runs.get() <= 1 && task.settlements.get() == 1);
    }

    private void take(Step step) {
        switch (step.action()) {
            case SUBMIT, EXECUTE -> {
                boolean bare = step.action() == Action.EXECUTE;
                model.submit(tasks.size(), bare);
                tasks.add(rig.blocker(bare ? Task.Kind.BARE : Task.Kind.RESULT));
                submitters.add(rig.submitElsewhere(tasks.get(tasks.size() - 1)));
            }
            case FINISH ->
                pick(model.running(), step, task -> {
                    model.finish(task, Outcome.SUCCEEDED);
                    tasks.get(task).finish();
                });
            case FAIL ->
                pick(model.running(), step, task -> {
                    model.finish(task, Outcome.FAILED);
                    tasks.get(task).fail();
                });
            case CANCEL ->
                pick(IntStream.range(0, tasks.size()).boxed().toList(), step, task -> {
                    assertThat(rig.engine.cancel(tasks.get(task), true)).isEqualTo(!model.outcomes.containsKey(task));
                    model.cancel(task);
                });
            case RESIZE -> {
                model.resize(step.limits());
                rig.engine.resize(step.limits());
            }
            case TICK -> {
                model.tick();
                rig.host.advance(1);
            }
            case DRAIN -> {
                model.drain();
                rig.engine.drain();
            }
            case STOP -> {
                model.stop();
                rig.engine.stop();
            }
        }
    }

    private static void pick(List<Integer> candidates, Step step, IntConsumer action) {
        if (!candidates.isEmpty()) {
            action.accept(candidates.get(step.pick() % candidates.size()));
        }
    }

    private void compare() {
        Stream.concat(rig.threads.stream(), submitters.stream())
                .forEach(thread -> assertThat(thread.getState())
                        .isIn(Thread.State.WAITING, Thread.State.TIMED_WAITING, Thread.State.TERMINATED));
        Snapshot stats = rig.engine.snapshot();
        assertThat(List.of(stats.active(), stats.queued(), stats.threads(), (int) stats.callerRuns(), (int)
                        stats.submitted()))
                .as("active, queued, threads, caller-runs, submitted")
                .containsExactly(
                        model.onWorkers.size(), model.queue.size(), model.threads, model.callerRuns, tasks.size());
        for (int i = 0; i < tasks.size(); i++) {
            assertThat(tasks.get(i).settled.getNow(null))
                    .as("outcome of task %d", i)
                    .isEqualTo(model.outcomes.get(i));
            assertThat(tasks.get(i).began.isDone()).as("start of task %d", i).isEqualTo(model.everStarted.contains(i));
            assertThat(submitters.get(i).isAlive())
                    .as("submitter of task %d is held up", i)
                    .isEqualTo(model.blocked.contains(i) || model.onCallers.contains(i));
        }
    }

    @Provide
    Arbitrary<PoolLimits> limits() {
        Arbitrary<Integer> small = Arbitraries.of(0, 1, 2, 3);
        return Combinators.combine(small, small, small)
                .as((core, extra, queue) -> new PoolLimits(core, Math.max(core + extra / 2, 1), queue));
    }

    @Provide
    Arbitrary<List<Step>> steps() {
        Arbitrary<Action> actions = Arbitraries.frequency(
                Tuple.of(50, Action.SUBMIT),
                Tuple.of(12, Action.EXECUTE),
                Tuple.of(20, Action.FINISH),
                Tuple.of(5, Action.FAIL),
                Tuple.of(12, Action.CANCEL),
                Tuple.of(12, Action.RESIZE),
                Tuple.of(35, Action.TICK),
                Tuple.of(1, Action.DRAIN),
                Tuple.of(1, Action.STOP));
        return Combinators.combine(actions, Arbitraries.integers().between(0, 100), limits())
                .as(Step::new)
                .list()
                .ofSize(50);
    }
}
