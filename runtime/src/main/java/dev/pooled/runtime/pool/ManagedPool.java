package dev.pooled.runtime.pool;

import dev.pooled.Pool;
import dev.pooled.PoolLimits;
import dev.pooled.RecentFailure;
import dev.pooled.SizingAdvice;
import dev.pooled.TaskDecorator;
import dev.pooled.UnfinishedTasks;
import dev.pooled.runtime.advice.Advisor;
import dev.pooled.runtime.advice.LoadHistory;
import dev.pooled.runtime.advice.StallSampler;
import dev.pooled.runtime.config.Keys;
import dev.pooled.runtime.config.PoolSettings;
import dev.pooled.runtime.context.Contexts;
import dev.pooled.runtime.context.Decoration;
import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.report.PoolReport;
import dev.pooled.runtime.scheduler.EngineSettings;
import dev.pooled.runtime.scheduler.Scheduling;
import dev.pooled.runtime.scheduler.Snapshot;
import dev.pooled.runtime.scheduler.TaskOptions;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jboss.logging.Logger;

/** One pool: its engine, with the context, the reports and the advice that the application adds to that. */
public final class ManagedPool extends AbstractPoolExecutor implements Pool {

    private static final Logger LOG = Logger.getLogger(ManagedPool.class);

    final StallSampler stalls = new StallSampler();

    /** Whether its keys are those of durable methods, which tasks in memory could not wait for. */
    final boolean hasDurableKeys;

    private final PoolSettings settings;
    private final Engine engine;
    private final Contexts contexts;
    private final List<TaskDecorator> decorators;
    private final Outcomes outcomes;
    private final LoadHistory history;
    private volatile long sharedInterval;
    private volatile StoredBacklog stored = StoredBacklog.NONE;

    /** The decorators come innermost first. */
    public ManagedPool(
            PoolSettings settings,
            Engine engine,
            Contexts contexts,
            List<TaskDecorator> decorators,
            Outcomes outcomes,
            boolean hasDurableKeys) {
        super(TaskOptions.DEFAULT);
        this.settings = settings;
        this.engine = engine;
        this.contexts = contexts;
        this.decorators = decorators;
        this.outcomes = outcomes;
        this.hasDurableKeys = hasDurableKeys;
        this.sharedInterval = settings.sharedInterval();
        this.history = new LoadHistory(engine, stalls, !settings.engine().threadPerTask(), engine::now);
    }

    @Override
    ManagedPool pool() {
        return this;
    }

    @Override
    public String name() {
        return settings.name();
    }

    /** Those of start-up. */
    public PoolSettings settings() {
        return settings;
    }

    @Override
    public Engine engine() {
        return engine;
    }

    @Override
    public Contexts contexts() {
        return contexts;
    }

    public Outcomes outcomes() {
        return outcomes;
    }

    @Override
    public TaskContext captureContext() {
        return contexts.capture(decorators.isEmpty() ? null : Decoration.by(decorators));
    }

    // Controls

    @Override
    public PoolLimits limits() {
        return stats().limits();
    }

    @Override
    public void resize(PoolLimits limits) {
        if (limits.maxSize() > threadCeiling()) {
            throw new IllegalArgumentException("maxSize is " + limits.maxSize() + " but must be at most "
                    + threadCeiling() + ". For more, set " + Keys.of(name(), "threads") + "=virtual.");
        }
        PoolLimits old = engine.resize(limits);
        if (!old.equals(limits)) {
            LOG.infof("Pool %s was resized from %s to %s", name(), describe(old), describe(limits));
        }
    }

    public int threadCeiling() {
        return EngineSettings.threadCeiling(settings.engine().threadPerTask());
    }

    private static String describe(PoolLimits limits) {
        return "core=" + limits.coreSize() + ", max=" + limits.maxSize() + ", queue=" + limits.queueCapacity();
    }

    @Override
    public void pause() {
        setPaused(true);
    }

    @Override
    public void resume() {
        setPaused(false);
    }

    public void setPaused(boolean paused) {
        if (engine.setPaused(paused)) {
            LOG.infof("Pool %s was %s", name(), paused ? "paused" : "resumed");
        }
    }

    @Override
    public boolean isPaused() {
        return engine.isPaused();
    }

    public void setRates(Scheduling.Rates rates) {
        engine.setRates(rates);
        LOG.infof(
                "Pool %s now has rate-limit=%s and per-key.rate-limit=%s",
                name(), describeRate(rates.interval()), describeRate(rates.keyInterval()));
    }

    private static String describeRate(long interval) {
        return interval == 0
                ? "none"
                : BigDecimal.valueOf(1e9 / interval)
                                .round(new MathContext(4))
                                .stripTrailingZeros()
                                .toPlainString() + "/s";
    }

    // Durable tasks

    /** The nanoseconds between two starts of its durable tasks on all replicas, or 0 for no limit. */
    public long sharedInterval() {
        return sharedInterval;
    }

    public void setSharedInterval(long nanos) {
        if (nanos != sharedInterval) {
            sharedInterval = nanos;
            LOG.infof("Pool %s now has shared-rate-limit=%s", name(), describeRate(nanos));
        }
    }

    public StoredBacklog stored() {
        return stored;
    }

    public void setStored(StoredBacklog backlog) {
        stored = backlog;
    }

    // Figures

    @Override
    public Snapshot stats() {
        return engine.snapshot();
    }

    @Override
    public boolean awaitIdle(Duration timeout) {
        return Idleness.await(List.of(this), timeout);
    }

    @Override
    public UnfinishedTasks unfinishedTasks(int limit) {
        if (limit < 0) {
            throw new IllegalArgumentException("limit is " + limit + " but must not be negative");
        }
        return engine.unfinishedTasks(limit);
    }

    @Override
    public List<RecentFailure> recentFailures() {
        return outcomes.recentFailures().list();
    }

    /** All that the endpoint and the Dev UI show of it, with up to so many unfinished tasks in each state. */
    public Map<String, Object> report(int limit) {
        Map<String, Object> report = PoolReport.of(this, limit, outcomes.recentFailures());
        if (stored != StoredBacklog.NONE) {
            report.put("stored", stored.counts().<Object>map(PoolReport::of).orElse(PoolReport.UNKNOWN));
        }
        return report;
    }

    public void sampleLoad() {
        history.sample();
    }

    @Override
    public SizingAdvice advice() {
        return adviceFor(Runtime.getRuntime().availableProcessors());
    }

    public SizingAdvice adviceFor(int processors) {
        return new Advisor(
                        name(),
                        history.lastBusyPeriod(),
                        stats(),
                        new Advisor.Rules(
                                settings.engine().policy(),
                                sharedInterval > 0,
                                stored != StoredBacklog.NONE,
                                threadCeiling()),
                        processors)
                .advise();
    }

    @Override
    public String toString() {
        return "Pool " + name() + " (" + stats() + ")";
    }
}
