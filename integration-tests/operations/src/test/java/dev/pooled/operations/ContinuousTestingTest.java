package dev.pooled.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.ContinuousTestingTestUtils;
import io.quarkus.test.QuarkusDevModeTest;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.spec.JavaArchive;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ContinuousTestingTest {

    private static final DevApplication KITCHEN = new DevApplication();

    @RegisterExtension
    static final QuarkusDevModeTest APP = KITCHEN.extension(
                    ContinuousTestingTestUtils.appProperties("quarkus.http.test-port=0"))
            .setTestArchiveProducer(() -> ShrinkWrap.create(JavaArchive.class).addClass(KitchenCheck.class));

    @Test
    void tasksHaveTheirCallersMdcAfterATestRun() throws Exception {
        assertThat(new ContinuousTestingTestUtils().waitForNextCompletion().getTestsPassed())
                .isOne();

        assertThat(KITCHEN.get("/greet?guest=Ada")).isEqualTo("Ada, Ada");
        assertThat(KITCHEN.get("/greet?guest=Bob")).isEqualTo("Bob, Bob");
    }
}
