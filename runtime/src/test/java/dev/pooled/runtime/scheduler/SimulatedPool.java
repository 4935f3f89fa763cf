package dev.pooled.runtime.scheduler;

import dev.pooled.Outcome;
import dev.pooled.RejectionPolicy;
import dev.pooled.runtime.base.Alarm;
import dev.pooled.runtime.engine.Probe;
import dev.pooled.runtime.engine.TestStage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Drives a {@link Scheduler} from one thread, playing the parts of the submitters, the workers and the timer. */
class SimulatedPool {

    final Scheduler scheduler;
    final List<Task> tasks = new ArrayList<>();

    private final RejectionPolicy policy;
    long now;

    /** Told of each task that a worker starts. */
    Consumer<Task> onStart = task -> {};

    private long alarm = Alarm.NEVER;

    SimulatedPool(EngineSettings settings) {
        this.policy = settings.policy();
        this.scheduler = new Scheduler(settings);
    }

    int newTask(Traits kind, boolean followUp, boolean inTransaction) {
        Task task = new Probe(kind, inTransaction);
        task.offer(0, followUp ? Origin.unknown() : null, false);
        tasks.add(task);
        return tasks.size() - 1;
    }

    void submit(int number) {
        Task task = tasks.get(number);
        scheduler.admission.findLane(task);
        if (scheduler.admission.submit(task) == Verdict.FULL) {
            Caller caller = new Caller(
                    new Run(task, null),
                    new Waiter(),
                    null,
                    true,
                    false,
                    false,
                    task.callersTransaction(),
                    new ArrayList<>());
            if (scheduler.overflow.apply(policy, caller) == Verdict.HOLD_BACK_LATER && task.has(Trait.WAS_HELD)) {
                scheduler.overflow.holdBackLater(policy, caller);
            }
        }
    }

    void hold(int task) {
        scheduler.admission.hold(tasks.get(task));
    }

    void submitNested(int parent, int task) {
        scheduler.admission.submitNested(new Run(tasks.get(task), tasks.get(parent).run.worker), false);
    }

    void help(int waiter, int task) {
        scheduler.admission.help(new Run(tasks.get(task), tasks.get(waiter).run.worker));
    }

    /** An outcome of null makes the body return an unfinished stage. */
    void finish(int task, Outcome outcome, boolean brief, long retryAt) {
        Run run = tasks.get(task).run;
        run.begin(0);
        run.end(new Run.Ending(
                brief ? 0 : Pace.BRIEF_NANOS,
                outcome == null ? Outcome.SUCCEEDED : outcome,
                outcome == null ? new TestStage() : null,
                retryAt));
        scheduler.execution.finish(run);
        scheduler.execution.cleanedUp(run.task);
        if (run.hasSlot) {
            goOn(run.worker, task % 3 == 0);
        }
    }

    /** Whether a prefetched task is picked up or reclaimed must make no difference in the end. */
    private void goOn(Worker worker, boolean checkComesFirst) {
        if (checkComesFirst) {
            scheduler.prefetch.reclaimAll();
        }
        Run prefetched = worker.prefetched.getAndSet(null);
        if (prefetched != null) {
            onStart.accept(prefetched.task);
        }
        wakeWorkers();
        if (prefetched == null) {
            work(worker);
        }
    }

    void end(int task, Outcome outcome) {
        scheduler.tasks.end(tasks.get(task), outcome, null, TaskState.ENDED);
    }

    /** The timer acts only if the scheduler asked for it, so a deadline that was not announced is missed. */
    void tick() {
        advance(1);
    }

    void advance(long nanos) {
        now += nanos;
        if (now < alarm) {
            return;
        }
        alarm = Alarm.NEVER;
        beginStep();
        for (Run run = scheduler.execution.firstOverdue(); run != null; run = scheduler.execution.firstOverdue()) {
            scheduler.execution.endAttempt(run, new Run.Ending(now, Outcome.TIMED_OUT, null, Alarm.NEVER));
        }
        for (Run run = scheduler.execution.takeOverdueRun(); run != null; run = scheduler.execution.takeOverdueRun()) {
            run.interruptPending = true;
        }
        settle();
    }

    /** As in the engine, a pool that has no use for the time is not told it. */
    void beginStep() {
        scheduler.prepare(() -> now);
    }

    /** Does all that follows from a step. */
    void settle() {
        wakeWorkers();
        scheduler.tasks.in(TaskState.ENDED, TaskState.UNDELIVERED).forEach(scheduler.execution::delivered);
        alarm = Math.min(alarm, scheduler.nextDeadline());
    }

    void wakeIdleWorkers() {
        scheduler.workers.pickAllIdle().forEach(this::work);
    }

    private void wakeWorkers() {
        scheduler.dispatch();
        Worker worker = scheduler.pickWorkerToWake();
        if (worker != null) {
            work(worker);
        }
    }

    private void work(Worker worker) {
        worker.attach();
        Worker.Order order;
        do {
            Optional.ofNullable(scheduler.tasks.firstReady()).ifPresent(onStart);
            order = scheduler.execution.next(worker, false);
            wakeWorkers();
        } while (order == Worker.Order.SPIN);
    }
}
