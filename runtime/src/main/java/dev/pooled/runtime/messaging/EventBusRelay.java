package dev.pooled.runtime.messaging;

import io.quarkus.runtime.StartupEvent;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.eventbus.DeliveryContext;
import io.vertx.core.eventbus.EventBus;
import jakarta.annotation.PreDestroy;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** Has the work on a channel's message stay that channel's when it goes on over the event bus, which gives it a new context. */
@Singleton
public class EventBusRelay {

    /** It is removed before the receiver gets the message. */
    private static final String HEADER = "quarkus-pooled-channel";

    private final EventBus bus;

    /** The ids are random, since a clustered bus brings those of other replicas. */
    private final Map<Gate, String> ids = new ConcurrentHashMap<>();

    private final Map<String, Gate> gates = new ConcurrentHashMap<>();

    private final Handler<DeliveryContext<Object>> outbound = this::send;
    private final Handler<DeliveryContext<Object>> inbound = this::receive;

    EventBusRelay(Vertx vertx) {
        this.bus = vertx.eventBus();
    }

    void start(@Observes @Priority(Integer.MIN_VALUE) StartupEvent event) {
        bus.addOutboundInterceptor(outbound).addInboundInterceptor(inbound);
    }

    /** In dev mode the bus outlives the application. */
    @PreDestroy
    void stop() {
        bus.removeOutboundInterceptor(outbound).removeInboundInterceptor(inbound);
    }

    private void send(DeliveryContext<Object> delivery) {
        Gate gate = Gate.current();
        if (gate != null) {
            String id = ids.computeIfAbsent(gate, first -> UUID.randomUUID().toString());
            gates.putIfAbsent(id, gate);
            delivery.message().headers().set(HEADER, id);
        }
        delivery.next();
    }

    private void receive(DeliveryContext<Object> delivery) {
        String id = gates.isEmpty() ? null : delivery.message().headers().get(HEADER);
        if (id != null) {
            delivery.message().headers().remove(HEADER);
            Gate gate = gates.get(id);
            if (gate != null) {
                gate.mark(Vertx.currentContext());
            }
        }
        delivery.next();
    }
}
