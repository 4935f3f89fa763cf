package dev.pooled.runtime.vertx;

import io.quarkus.dev.console.DevConsoleManager;
import io.quarkus.runtime.ShutdownContext;
import io.quarkus.runtime.annotations.Recorder;
import io.quarkus.vertx.core.runtime.VertxMDC;
import io.quarkus.vertx.mdc.provider.LateBoundMDCProvider;
import io.vertx.core.Vertx;
import java.lang.reflect.Proxy;
import java.util.Objects;
import org.jboss.logmanager.MDCProvider;

/**
 * Keeps the MDC in the Vert.x context during continuous testing. The application and its tests each have a Vert.x, but share
 * one setting for where the MDC is. Quarkus lets the tests take that when they start, and empties it when they stop.
 */
@Recorder
public class VertxMdcRecorder {

    private static final String OF_DEV_MODE = VertxMdcRecorder.class.getName();

    /** In the application. */
    public void publish() {
        DevConsoleManager.setGlobal(OF_DEV_MODE, VertxMDC.INSTANCE);
    }

    /** In the tests, before their Vert.x starts, so that this runs after it has stopped. */
    public void restoreAtEnd(ShutdownContext shutdown) {
        shutdown.addLastShutdownTask(() -> LateBoundMDCProvider.setMDCProviderDelegate(ofDevMode()));
    }

    /** In the tests, once their Vert.x has started. */
    public void share() {
        LateBoundMDCProvider.setMDCProviderDelegate((MDCProvider) Proxy.newProxyInstance(
                MDCProvider.class.getClassLoader(),
                new Class<?>[] {MDCProvider.class},
                (proxy, method, arguments) ->
                        method.invoke(Vertx.currentContext() == null ? ofDevMode() : VertxMDC.INSTANCE, arguments)));
    }

    private static MDCProvider ofDevMode() {
        return Objects.requireNonNullElse(DevConsoleManager.<MDCProvider>getGlobal(OF_DEV_MODE), VertxMDC.INSTANCE);
    }
}
