package dev.pooled.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusDevModeTest;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The Dev UI can show stored tasks, which is no reason for an application to have a table for them. */
class NoDurableMethodTest {

    @RegisterExtension
    static final QuarkusDevModeTest APP = new QuarkusDevModeTest()
            .withApplicationRoot(jar -> jar.addAsResource(
                    new StringAsset(Kitchen.SETTINGS + "quarkus.http.port=0"), "application.properties"));

    @Test
    void devModeStartsNothingForDurableTasks() {
        assertThat(Thread.getAllStackTraces().keySet())
                .map(Thread::getName)
                .contains("pooled-timer")
                .doesNotContain("pooled-durable");
    }
}
