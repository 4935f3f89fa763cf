package dev.pooled.runtime.engine;

import dev.pooled.Outcome;
import dev.pooled.PoolLimits;
import dev.pooled.RejectionPolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Drives a {@link Scheduler} from one thread, playing the parts of the submitters, the workers and the timer. */
class SimulatedPool {

    final Scheduler scheduler;
    final List<Probe> tasks = new ArrayList<>();

    private final RejectionPolicy policy;
    long now;

    /** Told of each task that a worker starts. */
    Consumer<Task> onStart = task -> {};

    private long alarm = Alarm.NEVER;

    SimulatedPool(PoolLimits limits, RejectionPolicy policy, boolean threadsFirst) {
        this(new EngineSettings(
                "test",
                limits,
                policy,
                threadsFirst,
                false,
                Long.MAX_VALUE,
                false,
                ReferencePool.QUEUE_TIMEOUT,
                ReferencePool.RUN_TIMEOUT,
                ReferencePool.MAX_PENDING_STAGES,
                Rig.DEFAULT_SCHEDULING));
    }

    SimulatedPool(EngineSettings settings) {
        this.policy = settings.policy();
        this.scheduler = new Scheduler(settings);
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
        if (task.options().key() != null) {
            task.lane = scheduler.tasks.backlog.lanes.acquire(task.options().key(), null);
        }
        if (admission.submit(task) == Admission.Verdict.FULL) {
            Overflow.Choice choice = Overflow.choose(policy, task, Overflow.Caller.OTHER, scheduler.throttle);
            if (choice.deferred()) {
                admission.defer(task);
                return;
            }
            switch (choice.action()) {
                case REFUSE -> admission.refuse(task, choice.refusal());
                case DISCARD_OLDEST -> admission.discardOldest(task);
                case RUN -> admission.runOnCaller(new Run(task, new ThreadState(null, null), false));
                case WAIT -> admission.block(task, new Waiter());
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
        run.mayPrefetch = Prefetch.isAllowedAfter(run);
        scheduler.finish(run);
        scheduler.cleanedUp(run.task);
        if (run.hasSlot) {
            goOn(run.thread.worker, task % 3 == 0);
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
        scheduler.end(tasks.get(task), outcome, null, TaskState.ENDED);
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
        scheduler.setTime(now);
        for (Run run = scheduler.firstOverdue(); run != null; run = scheduler.firstOverdue()) {
            scheduler.endAttempt(run, Outcome.TIMED_OUT, null, Alarm.NEVER, TaskState.UNDELIVERED);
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
            Optional.ofNullable(scheduler.tasks.firstReady()).ifPresent(onStart);
            order = scheduler.next(worker);
            wakeWorkers();
        } while (order == Worker.Order.SPIN);
    }
}
