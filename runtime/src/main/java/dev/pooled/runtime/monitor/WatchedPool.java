package dev.pooled.runtime.monitor;

import dev.pooled.PoolLimits;
import dev.pooled.SizingAdvice;
import dev.pooled.runtime.config.Keys;
import dev.pooled.runtime.config.PoolSettings;
import dev.pooled.runtime.engine.Engine;
import dev.pooled.runtime.engine.EngineSettings;
import dev.pooled.runtime.engine.Scheduling;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/** A pool as its operator sees it. */
public final class WatchedPool {

    private static final Logger LOG = Logger.getLogger(WatchedPool.class);

    private final Engine engine;
    private final PoolSettings settings;
    private final int processors;
    private final LoadHistory history;

    private volatile long sharedInterval;
    private volatile Supplier<Optional<String>> claimProblem = Optional::empty;

    public WatchedPool(Engine engine, StallSampler stalls, PoolSettings settings, int processors, LongSupplier clock) {
        this.engine = engine;
        this.settings = settings;
        this.processors = processors;
        this.sharedInterval = settings.sharedInterval();
        this.history = new LoadHistory(engine, stalls, !settings.engine().threadPerTask(), clock);
    }

    public String name() {
        return settings.name();
    }

    public Engine engine() {
        return engine;
    }

    public PoolSettings settings() {
        return settings;
    }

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

    public void setPaused(boolean paused) {
        if (engine.setPaused(paused)) {
            LOG.infof("Pool %s was %s", name(), paused ? "paused" : "resumed");
        }
    }

    void setRates(Scheduling.Rates rates) {
        engine.setRates(rates);
        LOG.infof(
                "Pool %s now has rate-limit=%s and per-key.rate-limit=%s",
                name(), describe(rates.interval()), describe(rates.keyInterval()));
    }

    /** The nanoseconds between two starts of its durable tasks on all replicas, or 0 for no limit. */
    public long sharedInterval() {
        return sharedInterval;
    }

    void setSharedInterval(long nanos) {
        if (nanos != sharedInterval) {
            sharedInterval = nanos;
            LOG.infof("Pool %s now has shared-rate-limit=%s", name(), describe(nanos));
        }
    }

    private static String describe(long interval) {
        return interval == 0
                ? "none"
                : BigDecimal.valueOf(1e9 / interval)
                                .round(new MathContext(4))
                                .stripTrailingZeros()
                                .toPlainString() + "/s";
    }

    public SizingAdvice advice() {
        return new Advisor(
                        name(),
                        history.lastBusyPeriod(),
                        engine.snapshot(),
                        settings.engine().policy(),
                        processors,
                        threadCeiling())
                .advise();
    }

    /** Has {@code HUNG} raised while the supplier says why this replica cannot claim the pool's stored tasks. */
    public void watchClaims(Supplier<Optional<String>> problem) {
        claimProblem = problem;
    }

    Optional<String> claimProblem() {
        return claimProblem.get();
    }

    void sampleLoad() {
        history.sample();
    }

    public int threadCeiling() {
        return EngineSettings.threadCeiling(settings.engine().threadPerTask());
    }

    private static String describe(PoolLimits limits) {
        return "core=" + limits.coreSize() + ", max=" + limits.maxSize() + ", queue=" + limits.queueCapacity();
    }
}
