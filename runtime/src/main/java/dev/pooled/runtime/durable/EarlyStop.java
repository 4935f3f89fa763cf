package dev.pooled.runtime.durable;

import io.quarkus.arc.Arc;
import io.quarkus.runtime.shutdown.ShutdownListener;

/** The event that stops the claiming at SIGTERM. The {@code ShutdownEvent} comes only after Quarkus has waited for its requests. */
public final class EarlyStop implements ShutdownListener {

    @Override
    public void preShutdown(ShutdownNotification notification) {
        shutdown(notification);
    }

    @Override
    public void shutdown(ShutdownNotification notification) {
        Arc.container().beanManager().getEvent().fire(this);
        notification.done();
    }
}
