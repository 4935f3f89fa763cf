package dev.pooled.runtime.monitor;

import dev.pooled.PoolAlert;
import dev.pooled.runtime.config.Keys;
import dev.pooled.runtime.pool.ManagedPool;
import java.util.List;
import java.util.function.Consumer;
import org.jboss.logging.Logger;

/** The periodic work of the monitor thread. */
public final class Monitor {

    private static final Logger LOG = Logger.getLogger(Monitor.class);

    private final List<ManagedPool> pools;
    private final List<Alerts> alerts;

    public Monitor(List<ManagedPool> pools, Consumer<PoolAlert> listener) {
        this.pools = pools;
        this.alerts = pools.stream().map(pool -> new Alerts(pool, listener)).toList();
    }

    public void check() {
        alerts.forEach(Alerts::check);
        pools.forEach(ManagedPool::sampleLoad);
    }

    public void logStatus() {
        for (ManagedPool pool : pools) {
            String advice = pool.advice()
                    .limits()
                    .map(advised -> "; advised " + Keys.of(pool.name(), "core-size") + "=" + advised.coreSize() + " "
                            + Keys.of(pool.name(), "max-size") + "=" + advised.maxSize())
                    .orElse("");
            String stored = pool.stored()
                    .counts()
                    .filter(counts -> counts.due() > 0)
                    .map(counts -> ", " + counts.describeDue())
                    .orElse("");
            LOG.infof("Pool %s: %s%s%s", pool.name(), pool.engine().snapshot(), stored, advice);
        }
    }
}
