package dev.pooled.minimal;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.junit.main.Launch;
import io.quarkus.test.junit.main.LaunchResult;
import io.quarkus.test.junit.main.QuarkusMainIntegrationTest;
import org.junit.jupiter.api.Test;

@QuarkusMainIntegrationTest
class GreeterIT {

    @Test
    @Launch
    void runsAndDrainsWithNothingButArc(LaunchResult result) {
        assertThat(result.getOutput())
                .contains("Installed features: [cdi, pooled, smallrye-context-propagation]")
                .contains("Hello, world, from expensive-task-worker-1")
                .contains("Goodbye from common-task-worker-1");
    }
}
