package dev.pooled.runtime.engine;

import dev.pooled.Outcome;
import dev.pooled.PoolLimits;
import dev.pooled.RejectionPolicy;
import java.util.ArrayList;
import java.util.List;

/** Drives a {@link Scheduler} from one thread, playing the parts of the submitters, the workers and the timer. */
class SimulatedPool {

    final Scheduler scheduler;
    final List<Probe> tasks = new ArrayList<>();

    private final RejectionPolicy policy;
    private long now;
    private long alarm = Alarm.NEVER;

    SimulatedPool(PoolLimits limits, RejectionPolicy policy, boolean threadsFirst) {
        this.policy = policy;
        this.scheduler = new Scheduler(new EngineSettings(
                "test",
                limits,
                policy,
                threadsFirst,
                false,
                Long.MAX_VALUE,
                false,
                ReferencePool.QUEUE_TIMEOUT,
                ReferencePool.RUN_TIMEOUT,
                ReferencePool.MAX_PENDING_STAGES));
    }

    int newTask(Task.Kind kind, boolean followUp, boolean inTransaction) {
        Probe task = new Probe(kind, inTransaction);
        task.followUp = followUp;
        tasks.add(task);
        return tasks.size() - 1;
    }

    void submit(int number) {
        Probe task = tasks.get(number);
        Admission admission = scheduler.admission;
        if (admission.submit(task) == Admission.Verdict.FULL) {
            Overflow.Choice choice = Overflow.choose(policy, task, false);
            switch (choice.action()) {
                case REFUSE -> admission.refuse(task, choice.refusal());
                case DISCARD_OLDEST -> admission.discardOldest(task);
                case RUN -> admission.runOnCaller(new Run(task, new ThreadState(null, null), false));
                case WAIT -> admission.block(task, new Waiter());
                case DEFER -> admission.defer(task);
            }
        }
    }

    void hold(int task) {
        scheduler.admission.hold(tasks.get(task));
    }

    void submitNested(int parent, int task) {
        ThreadState thread = tasks.get(parent).run.thread;
        scheduler.admission.submitNested(new Run(tasks.get(task), thread, false), thread.worker);
    }

    void help(int waiter, int task) {
        ThreadState thread = tasks.get(waiter).run.thread;
        scheduler.admission.help(new Run(tasks.get(task), thread, false), thread.worker);
    }

    /** An outcome of null makes the body return an unfinished stage. */
    void finish(int task, Outcome outcome, boolean brief) {
        Run run = tasks.get(task).run;
        run.beganAt = 0;
        run.endedAt = brief ? 0 : Pace.BRIEF_NANOS;
        run.outcome = outcome == null ? Outcome.SUCCEEDED : outcome;
        run.result = outcome == null ? new TestStage() : null;
        scheduler.finish(run);
        if (run.hasSlot) {
            wakeWorkers();
            work(run.thread.worker);
        }
    }

    void end(int task, Outcome outcome) {
        scheduler.end(tasks.get(task), outcome, null, TaskState.ENDED);
    }

    /** The timer acts only if the scheduler asked for it, so a deadline that was not announced is missed. */
    void tick() {
        if (++now < alarm) {
            return;
        }
        alarm = Alarm.NEVER;
        scheduler.setTime(now);
        for (Task task = scheduler.firstOverdue(); task != null; task = scheduler.firstOverdue()) {
            scheduler.end(task, Outcome.TIMED_OUT, null, TaskState.UNDELIVERED);
        }
        for (Run run = scheduler.takeOverdueRun(); run != null; run = scheduler.takeOverdueRun()) {
            run.interruptPending = true;
        }
        settle();
    }

    void beginStep() {
        scheduler.setTime(now);
    }

    /** Does all that follows from a step. */
    void settle() {
        wakeWorkers();
        scheduler.tasks.in(TaskState.ENDED, TaskState.UNDELIVERED).forEach(scheduler::delivered);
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
        if (worker.thread == null) {
            worker.thread = new ThreadState(worker, null);
        }
        Worker.Order order;
        do {
            order = scheduler.next(worker);
            wakeWorkers();
        } while (order == Worker.Order.SPIN);
    }
}
