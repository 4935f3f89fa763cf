package dev.pooled.extensions;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import org.jboss.logmanager.ExtHandler;
import org.jboss.logmanager.ExtLogRecord;
import org.junit.jupiter.api.Test;

@QuarkusTest
class ClashingMetersTest {

    @Inject
    MeterRegistry registry;

    @Test
    void otherTagKeysOnAnExecutorMeterAreWarnedOfWithTheFix() {
        java.util.logging.Logger logger = java.util.logging.Logger.getLogger("dev.pooled");
        List<String> warnings = new CopyOnWriteArrayList<>();
        Handler handler = new ExtHandler() {
            @Override
            protected void doPublish(ExtLogRecord record) {
                warnings.add(record.getFormattedMessage());
            }
        };
        logger.addHandler(handler);
        try {
            registry.remove(registry.timer("executor.idle", Tags.of("name", "same keys")));
            assertThat(warnings).noneMatch(warning -> warning.contains("Prometheus"));

            registry.remove(registry.timer("executor.idle", Tags.of("name", "other", "team", "billing")));
            assertThat(warnings)
                    .anySatisfy(warning -> assertThat(warning).contains("[name] and [name, team]", "metricPrefix"));
        } finally {
            logger.removeHandler(handler);
        }
    }
}
