package dev.pooled.runtime.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Outcome;
import dev.pooled.RecentFailure;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;

class RecentFailuresTest {

    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");

    private final RecentFailures failures = new RecentFailures(Clock.fixed(NOW, ZoneOffset.UTC));

    @Test
    void groupsByMethodAndCauseWithTheLastMessage() {
        failures.add("Mailer#send", Outcome.FAILED, new IOException("first"), false);
        failures.add("Mailer#send", Outcome.DISCARDED, null, false);
        failures.add("Mailer#send", Outcome.FAILED, new CompletionException(new IOException("second")), false);

        assertThat(failures.list())
                .containsExactly(
                        new RecentFailure(
                                "Mailer#send", Outcome.FAILED, "java.io.IOException", false, 2, NOW, NOW, "second"),
                        new RecentFailure(
                                "Mailer#send",
                                Outcome.DISCARDED,
                                "DISCARDED",
                                false,
                                1,
                                NOW,
                                NOW,
                                "The pool was full and discarded the task."));
    }

    @Test
    void detailsNameTheRootCauseAndWhereTheMethodThrewIt() {
        failures.add(
                "RecentFailuresTest#send",
                Outcome.FAILED,
                new IllegalStateException("outer", new IOException()),
                false);

        assertThat(failures.listWithDetails().get(0).details()).startsWith("""
java.lang.IllegalStateException: outer
Caused by: java.io.IOException
\tat dev.pooled.runtime.report.RecentFailuresTest.details""").hasLineCount(3);
    }

    @Test
    void forgetsTheKindThatWasSeenLongestAgo() {
        for (int i = 0; i <= RecentFailures.MAX_KINDS; i++) {
            failures.add("frequent", Outcome.FAILED, new IOException("x".repeat(10_000)), false);
            failures.add("rare" + i, Outcome.FAILED, new IOException(), false);
        }

        assertThat(failures.list())
                .hasSize(RecentFailures.MAX_KINDS)
                .extracting(RecentFailure::method)
                .contains("frequent", "rare2")
                .doesNotContain("rare0", "rare1");
        assertThat(failures.list().get(1).lastMessage()).hasSize(RecentFailures.MAX_MESSAGE_CHARS);
    }

    @Test
    void aMessageThatThrowsIsLeftOut() {
        failures.add(
                "Mailer#send",
                Outcome.FAILED,
                new IOException() {
                    @Override
                    public String getMessage() {
                        return toString();
                    }
                },
                false);

        assertThat(failures.list()).extracting(RecentFailure::lastMessage).containsExactly("");
    }
}
