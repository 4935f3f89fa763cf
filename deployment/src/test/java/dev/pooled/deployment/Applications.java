package dev.pooled.deployment;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.quarkus.test.QuarkusUnitTest;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.UnaryOperator;
import java.util.logging.LogRecord;
import org.awaitility.Awaitility;
import org.jboss.logmanager.ExtLogRecord;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.JavaArchive;

/** What the tests of small applications share. */
public final class Applications {

    public static final Duration PATIENCE = Duration.ofSeconds(30);

    private Applications() {}

    /** The test's own class, with its nested classes, is part of the application. */
    public static QuarkusUnitTest with(String properties) {
        return with(properties, jar -> jar);
    }

    public static QuarkusUnitTest with(String properties, UnaryOperator<JavaArchive> extras) {
        return new QuarkusUnitTest()
                .withApplicationRoot(jar -> extras.apply(jar)
                        .addClasses(Applications.class, Gate.class, LogLines.class)
                        .addAsResource(new StringAsset(properties), "application.properties"))
                .setLogRecordPredicate(record -> record.getLoggerName().startsWith("dev.pooled"));
    }

    public static List<String> messages(List<LogRecord> records) {
        return records.stream()
                .map(record -> ExtLogRecord.wrap(record).getFormattedMessage())
                .toList();
    }

    public static void eventually(Runnable assertion) {
        Awaitility.await()
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(2))
                .atMost(PATIENCE)
                .untilAsserted(assertion::run);
    }

    public static Throwable failureOf(Future<?> future) {
        Throwable thrown = catchThrowable(() -> future.get(30, SECONDS));
        assertThat(thrown).isInstanceOf(ExecutionException.class);
        return thrown.getCause();
    }
}
