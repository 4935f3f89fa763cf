package dev.pooled.runtime.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.runtime.engine.FakeHost;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jboss.logmanager.MDC;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class UnreadFailuresTest {

    private static final long INTERVAL = 1_000;

    private final FakeHost host = new FakeHost();
    private final UnreadFailures failures = new UnreadFailures(host::now, host::newAlarm, Duration.ofNanos(INTERVAL));
    private final List<String> log = new ArrayList<>();
    private final java.util.logging.Logger logger = java.util.logging.Logger.getLogger(UnreadFailures.class.getName());

    @BeforeEach
    void listen() {
        logger.setFilter(entry -> {
            log.add(entry.getMessage() + " | " + entry.getThrown().getMessage() + " | " + MDC.get("request"));
            return false;
        });
    }

    @AfterEach
    void stopListening() {
        logger.setFilter(null);
    }

    @Test
    void aFailureHasAWholeIntervalToBeReadAndIsLoggedWithItsCallersMdc() {
        Runnable readFirst = fail("Mail#send", "first");
        host.advance(INTERVAL - 1);
        fail("Mail#send", "second");
        readFirst.run();

        host.advance(INTERVAL - 1);
        assertThat(log).isEmpty();

        host.advance(1);
        assertThat(log).containsExactly("Mail#send failed, and nothing has read its future | second | second");
        assertThat(MDC.get("request")).isNull();
    }

    @Test
    void repeatsAreSummedUpByMethodOnceAnInterval() {
        for (int i = 0; i < 40_000; i++) {
            fail(i % 2 == 0 ? "Mail#send" : "Sms#send", "call " + i);
            host.advance(i % 20 == 19 ? 1 : 0);
        }
        failures.flush();

        String repeats = "#send failed, and nothing has read its future. That happened 10000 times | ";
        assertThat(log)
                .containsExactly(
                        "Mail" + repeats + "call 0 | call 0",
                        "Sms" + repeats + "call 1 | call 1",
                        "Mail" + repeats + "call 20000 | call 20000",
                        "Sms" + repeats + "call 20001 | call 20001");
    }

    @Test
    void theOneThatIsShownIsUnread() {
        List<Throwable> heldByFutures = IntStream.range(0, 500)
                .<Throwable>mapToObj(i -> new Exception("call " + i))
                .toList();
        List<Runnable> reads = heldByFutures.stream()
                .map(failure -> failures.add("Mail#send", failure, Map.of()))
                .toList();

        reads.subList(0, 499).forEach(Runnable::run);
        failures.flush();

        assertThat(log)
                .containsExactly("Mail#send failed, and nothing has read its future | "
                        + heldByFutures.get(499).getMessage() + " | null");
    }

    private Runnable fail(String task, String request) {
        return failures.add(task, new IllegalStateException(request), Map.of("request", request));
    }
}
