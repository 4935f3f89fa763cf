package dev.pooled.runtime.monitor;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import org.jboss.logmanager.ExtLogRecord;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Collects what the extension logs during a test. */
public class LogLines extends Handler implements BeforeEachCallback, AfterEachCallback {

    public final List<String> lines = new CopyOnWriteArrayList<>();

    private final java.util.logging.Logger logger = java.util.logging.Logger.getLogger("dev.pooled");

    @Override
    public void beforeEach(ExtensionContext context) {
        logger.setLevel(Level.INFO);
        logger.addHandler(this);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        logger.removeHandler(this);
    }

    @Override
    public void publish(LogRecord record) {
        lines.add(ExtLogRecord.wrap(record).getFormattedMessage());
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
}
