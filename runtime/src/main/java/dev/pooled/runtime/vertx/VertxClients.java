package dev.pooled.runtime.vertx;

import io.quarkus.arc.Arc;
import io.quarkus.runtime.shutdown.ShutdownListener;
import io.vertx.core.Closeable;
import io.vertx.core.Vertx;
import io.vertx.core.impl.CloseFuture;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.impl.VertxInternal;
import java.lang.reflect.Field;
import java.util.AbstractMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Keeps Vert.x's clients, and so REST clients, open for the drain.
 *
 * <p>A client belongs to the verticle on whose thread it was created, and a lazy one is often created during a request.
 * Quarkus undeploys the HTTP verticles before it stops anything else, which would close such a client. So when shutdown
 * begins, this passes the verticles' clients on to Vert.x itself, which closes after the drain.
 */
public final class VertxClients implements ShutdownListener {

    /** The field of a verticle's {@link CloseFuture} that holds its clients. Its servers and timers are in another. */
    public static final String CLIENTS_FIELD = "weakHooks";

    @Override
    public void preShutdown(ShutdownNotification notification) {
        try {
            VertxInternal vertx =
                    (VertxInternal) Arc.container().select(Vertx.class).get();
            vertx.deploymentIDs().stream()
                    .flatMap(id -> Stream.ofNullable(vertx.getDeployment(id)))
                    .flatMap(deployment -> deployment.getContexts().stream())
                    .forEach(context -> passOn(((ContextInternal) context).closeFuture(), vertx.closeFuture()));
        } finally {
            notification.done();
        }
    }

    private static void passOn(CloseFuture verticle, CloseFuture heir) {
        try {
            Field clients = CloseFuture.class.getDeclaredField(CLIENTS_FIELD);
            clients.setAccessible(true);
            synchronized (verticle) {
                if (clients.get(verticle) instanceof Map<?, ?> existing) {
                    existing.keySet().forEach(client -> heir.add((Closeable) client));
                }
                clients.set(verticle, new PassingOn(heir));
            }
        } catch (ReflectiveOperationException e) {
            Logger.getLogger(VertxClients.class)
                    .warn("Clients that were created during requests will close before the pools have drained", e);
        }
    }

    /** Stays empty, and passes on the clients that the last requests create. */
    private static final class PassingOn extends AbstractMap<Closeable, CloseFuture> {

        private final CloseFuture heir;

        PassingOn(CloseFuture heir) {
            this.heir = heir;
        }

        @Override
        public @Nullable CloseFuture put(Closeable client, CloseFuture verticle) {
            heir.add(client);
            return null;
        }

        @Override
        public Set<Entry<Closeable, CloseFuture>> entrySet() {
            return Set.of();
        }
    }
}
