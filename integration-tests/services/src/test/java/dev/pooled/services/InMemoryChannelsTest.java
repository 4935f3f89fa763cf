package dev.pooled.services;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusProdModeTest;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class InMemoryChannelsTest {

    @RegisterExtension
    static final QuarkusProdModeTest APP =
            Service.of("quarkus.pooled.booking.max-size=4", Bookkeeper.class, Generators.class);

    private Path log;

    @BeforeEach
    void chooseLog(@TempDir Path folder) {
        log = folder.resolve("service.log");
    }

    @Test
    void consumersStopAtTheDrainAndNackNothing() {
        Service.start(APP, log, Map.of());
        Service.eventually(() -> assertThat(Service.read(log).lines())
                .filteredOn(line -> line.contains("At the 13th"))
                .hasSize(3));

        APP.stop();

        assertThat(Service.read(log))
                .contains("booking: 40 succeeded, 0 rejected, of 40")
                .doesNotContain("ERROR");
    }
}
