package dev.pooled.runtime.context;

import io.quarkus.arc.Arc;
import io.quarkus.arc.InjectableContext.ContextState;
import io.quarkus.arc.ManagedContext;
import jakarta.enterprise.context.Initialized;
import jakarta.enterprise.context.SessionScoped;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Singleton;

/** Lets a task use the injected connection of WebSockets Next, which is a bean of the connection's session scope. */
@Singleton
public class WebSocketCarrier implements Carrier {

    /** The Vert.x context has the connection under the name of this class. */
    public static final String CONNECTION = "io.quarkus.websockets.next.runtime.WebSocketConnectionBase";

    private final EventLoops eventLoops;
    private final ManagedContext sessionScope = Arc.container().sessionContext();

    /** If the application keeps nothing in the scope, a task gets one of its own, so it still has the connection once that has closed. */
    private final boolean sharesScope;

    WebSocketCarrier(EventLoops eventLoops, BeanManager beans) {
        this.eventLoops = eventLoops;
        this.sharesScope = !beans.resolveObserverMethods(new Object(), Initialized.Literal.SESSION)
                        .isEmpty()
                || beans.getBeans(Object.class, Any.Literal.INSTANCE).stream()
                        .anyMatch(bean -> bean.getScope() == SessionScoped.class
                                && !bean.getBeanClass().getName().startsWith("io.quarkus.websockets.next."));
    }

    @Override
    public ScopeSnapshot capture() {
        Object connection = eventLoops.locals().get(CONNECTION);
        if (connection == null) {
            return ScopeSnapshot.EMPTY;
        }
        ContextState state = sharesScope ? sessionScope.getStateIfActive() : sessionScope.initializeState();
        return new ScopeSnapshot(() -> {
            eventLoops.locals().put(CONNECTION, connection);
            if (state != null) {
                sessionScope.activate(state);
            }
        });
    }
}
