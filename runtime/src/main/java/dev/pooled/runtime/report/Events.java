package dev.pooled.runtime.report;

import io.quarkus.arc.ArcContainer;
import jakarta.enterprise.event.Event;
import org.jboss.logging.Logger;

/** Fires the extension's CDI events. */
public final class Events {

    private static final Logger LOG = Logger.getLogger(Events.class);

    private final ArcContainer container;
    private final Event<Object> bus;

    public Events(ArcContainer container) {
        this.container = container;
        this.bus = container.beanManager().getEvent();
    }

    boolean isObserved(Class<?> type) {
        return !container.resolveObserverMethods(type).isEmpty();
    }

    /** Notifies the observers on this thread. One that throws is logged. */
    public void fire(Object event) {
        try {
            bus.fire(event);
        } catch (Throwable failure) {
            LOG.errorf(failure, "An observer of %s failed", event.getClass().getSimpleName());
        }
    }
}
