package dev.pooled.deployment;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;

/** Collects what the extension logs while it is open. */
public final class LogLines extends Handler implements AutoCloseable {

    private final java.util.logging.Logger logger = java.util.logging.Logger.getLogger("dev.pooled");
    private final List<LogRecord> records = new CopyOnWriteArrayList<>();

    public LogLines() {
        logger.addHandler(this);
    }

    public List<String> lines() {
        return Applications.messages(records);
    }

    @Override
    public void publish(LogRecord record) {
        records.add(record);
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        logger.removeHandler(this);
    }
}
