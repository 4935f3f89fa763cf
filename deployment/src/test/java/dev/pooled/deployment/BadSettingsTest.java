package dev.pooled.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusUnitTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class BadSettingsTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Applications.with("""
                    quarkus.pooled.common.max-size=lots
                    quarkus.pooled.expensive.rejection-policy=custom
                    """)
            .assertException(failure -> assertThat(failure)
                    .hasStackTraceContaining("quarkus.pooled.common.max-size with the config value \"lots\"")
                    .hasStackTraceContaining(
                            "quarkus.pooled.expensive.rejection-policy=custom needs a RejectionHandler"));

    @Test
    void stopStartUp() {
        throw new AssertionError("The application should not have started");
    }
}
