package dev.pooled.durable;

import dev.pooled.Pooled;
import dev.pooled.RunAt;
import dev.pooled.TaskContextCarrier;
import dev.pooled.TaskFailed;
import dev.pooled.TaskPriority;
import io.opentelemetry.api.trace.Span;
import io.quarkus.security.identity.SecurityIdentity;
import jakarta.annotation.security.RolesAllowed;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.transaction.Transactional;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.jboss.logmanager.MDC;

/** Durable methods that say what they were called with. */
@Singleton
class Jobs {

    record Line(String item, BigDecimal price, int count) {}

    record Page<T>(List<T> items, LocalDate day) {}

    static class Animal {
        String name = "";
    }

    static class Dog extends Animal {
        int tricks;
    }

    @Entity(name = "Invoice")
    static class Invoice {
        @Id
        UUID id = UUID.randomUUID();
    }

    @RequestScoped
    static class Tenant implements TaskContextCarrier {
        private String name;

        void set(String tenant) {
            name = tenant;
        }

        String get() {
            return name;
        }

        @Override
        public Map<String, String> capture() {
            return name == null ? Map.of() : Map.of("tenant", name);
        }

        @Override
        public void restore(Map<String, String> captured) {
            name = captured.get("tenant");
        }
    }

    final BlockingQueue<Object> seen = new LinkedBlockingQueue<>();
    final BlockingQueue<TaskFailed> failures = new LinkedBlockingQueue<>();
    final Semaphore gate = new Semaphore(0);

    @Inject
    EntityManager entities;

    @Inject
    SecurityIdentity identity;

    @Inject
    Tenant tenant;

    void observe(@Observes TaskFailed failure) {
        failures.add(failure);
    }

    @Pooled(value = "jobs", durable = true, id = "values")
    void values(Page<Line> page, Map<UUID, List<Long>> ids, ZonedDateTime when, Optional<String> note, String text) {
        seen.add(Arrays.asList(page, ids, when, note, text));
    }

    @Pooled(value = "jobs", durable = true, id = "context")
    @RolesAllowed("clerk")
    void context() {
        seen.add(List.of(
                identity.getPrincipal().getName(),
                identity.getRoles(),
                identity.getCredentials(),
                tenant.get(),
                MDC.get("request"),
                Span.current().getSpanContext().getTraceId()));
    }

    @Pooled(value = "jobs", durable = true)
    @Transactional
    void find(UUID invoice) {
        seen.add(entities.find(Invoice.class, invoice) != null);
    }

    @Pooled(value = "jobs", durable = true, id = "say")
    void say(String text) {
        seen.add(text);
    }

    @Pooled(value = "jobs", durable = true, priority = TaskPriority.HIGH)
    void sayFirst(String text) {
        seen.add(text);
    }

    @Pooled(value = "jobs", durable = true, id = "line")
    void line(Line line) {
        seen.add(line);
    }

    @Pooled(value = "jobs", durable = true)
    void feed(Animal animal) {
        seen.add(animal.name);
    }

    @Pooled(value = "jobs", durable = true)
    void feedAll(Set<Animal> animals) {
        animals.forEach(animal -> seen.add(animal.name));
    }

    @Pooled(value = "jobs", durable = true, attempts = 1)
    void failUnspeakably() {
        throw new IllegalStateException() {
            @Override
            public String getMessage() {
                throw new UnsupportedOperationException();
            }
        };
    }

    @Pooled(value = "jobs", durable = true)
    void countDown(int left) {
        seen.add(left);
        if (left > 0) {
            countDown(left - 1);
        }
    }

    @Pooled(value = "jobs", durable = true)
    void at(@RunAt Instant time) {
        seen.add(Instant.now());
    }

    @Pooled(value = "jobs", durable = true)
    void after(@RunAt Duration wait) {
        seen.add(Instant.now());
    }

    @Pooled(value = "jobs", durable = true, attempts = 3, abortOn = IllegalArgumentException.class)
    void fail(String message) {
        seen.add(message);
        throw message.equals("abort") ? new NumberFormatException(message) : new IllegalStateException(message);
    }

    @Pooled(value = "wide", durable = true)
    void block() {
        seen.add("blocked");
        gate.acquireUninterruptibly();
    }

    @Pooled(value = "timed", durable = true, attempts = 2)
    void hang() throws InterruptedException {
        gate.acquire();
    }
}
