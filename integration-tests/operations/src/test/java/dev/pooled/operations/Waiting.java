package dev.pooled.operations;

import java.time.Duration;
import org.awaitility.Awaitility;

final class Waiting {

    private Waiting() {}

    static void eventually(org.awaitility.core.ThrowingRunnable assertion) {
        Awaitility.await()
                .pollInSameThread()
                .ignoreExceptions()
                .pollInterval(Duration.ofMillis(50))
                .atMost(Duration.ofSeconds(90))
                .untilAsserted(assertion);
    }
}
