package dev.pooled.runtime.micrometer;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;

/**
 * Prometheus needs all meters of one name to have the same tag keys, and leaves out those that came later and differ.
 * The pools use Micrometer's usual names for executors, so another executor's meters can clash with theirs.
 */
final class TagClashes {

    private static final Logger LOG = Logger.getLogger(TagClashes.class);

    private final Map<String, Set<String>> firstKeys = new ConcurrentHashMap<>();
    private final AtomicBoolean warned = new AtomicBoolean();

    private TagClashes() {}

    /** Warns once of a clash, now or later, in any Prometheus registry behind this one. */
    static void watch(MeterRegistry registry) {
        if (registry instanceof CompositeMeterRegistry composite) {
            composite.getRegistries().forEach(TagClashes::watch);
        } else if (registry.getClass().getName().contains("Prometheus")) {
            TagClashes clashes = new TagClashes();
            registry.getMeters().forEach(clashes::check);
            registry.config().onMeterAdded(clashes::check);
        }
    }

    private void check(Meter meter) {
        String name = meter.getId().getName();
        if (!name.equals("executor") && !name.startsWith("executor.")) {
            return;
        }
        Set<String> keys =
                meter.getId().getTags().stream().map(Tag::getKey).collect(Collectors.toCollection(TreeSet::new));
        Set<String> first = firstKeys.computeIfAbsent(name, none -> keys);
        if (!first.equals(keys) && !warned.getAndSet(true)) {
            LOG.warnf(
                    "Meters named %s have both the tag keys %s and %s, so Prometheus leaves out those with the latter. "
                            + "The pools' executor meters have the tag \"name\". Give the other executor's meters the "
                            + "same keys, or a metricPrefix in ExecutorServiceMetrics.monitor.",
                    name, first, keys);
        }
    }
}
