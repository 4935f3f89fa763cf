package dev.pooled.runtime.context;

import dev.pooled.TaskContextCarrier;
import io.quarkus.arc.ArcContainer;
import io.quarkus.arc.InstanceHandle;
import io.quarkus.arc.ManagedContext;
import jakarta.enterprise.inject.Any;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.eclipse.microprofile.context.spi.ThreadContextSnapshot;
import org.jspecify.annotations.Nullable;

/** The kinds of context that this application has, and the taking of copies. */
public final class Contexts {

    /** The MicroProfile type of the context that marks follow-up work. */
    public static final String FOLLOW_UP_TYPE = "PooledFollowUp";

    private static final ThreadContextSnapshot[] NO_SNAPSHOTS = {};

    private final Transactions transactions;
    private final ReactiveTransactions reactiveTransactions;
    private final EventLoops eventLoops;
    private final MessageChannel.Finder channels;
    private final Carrier[] carriers;
    private final ClassLoader applicationLoader = Thread.currentThread().getContextClassLoader();
    private final ManagedContext requestScope;
    private final ContextRunner runner;
    private final TaskContext blank;

    public Contexts(ArcContainer container) {
        this.transactions = beansOf(container, Transactions.class).findAny().orElse(Transactions.ABSENT);
        this.eventLoops = beansOf(container, EventLoops.class).findAny().orElse(EventLoops.ABSENT);
        this.reactiveTransactions =
                beansOf(container, ReactiveTransactions.class).findAny().orElse(ReactiveTransactions.ABSENT);
        this.channels =
                beansOf(container, MessageChannel.Finder.class).findAny().orElse(MessageChannel.Finder.ABSENT);
        this.carriers = Stream.of(
                        beansOf(container, Carrier.class),
                        ProviderCarrier.discover(),
                        // Last, so that they can read the identity and the trace.
                        container.listAll(TaskContextCarrier.class, Any.Literal.INSTANCE).stream()
                                .map(carrier -> ApplicationCarrier.of(carrier, container.requestContext())))
                .flatMap(carriers -> carriers)
                .toArray(Carrier[]::new);
        this.requestScope = container.requestContext();
        this.runner = new ContextRunner(container, transactions, eventLoops, applicationLoader);
        this.blank = new TaskContext(runner, Map.of(), NO_SNAPSHOTS, null);
    }

    /** Asking for one instance of an absent bean would make ArC load the types of all beans that it has removed. */
    private static <T> Stream<T> beansOf(ArcContainer container, Class<T> type) {
        return container.listAll(type, Any.Literal.INSTANCE).stream().map(InstanceHandle::get);
    }

    /** Copies the current thread's context. */
    public TaskContext capture(@Nullable Decoration decoration) {
        Map<String, Object> mdc = LogContext.capture();
        ThreadContextSnapshot[] carried = captureCarried();
        return mdc.isEmpty() && carried.length == 0 && decoration == null
                ? blank
                : new TaskContext(runner, mdc, carried, decoration);
    }

    /** Copies all but the MDC. The class loader is nearly always the application's, which needs no snapshot. */
    private ThreadContextSnapshot[] captureCarried() {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        int first = loader == applicationLoader ? 0 : 1;
        if (first + carriers.length == 0) {
            return NO_SNAPSHOTS;
        }
        ThreadContextSnapshot[] snapshots = new ThreadContextSnapshot[first + carriers.length];
        if (first > 0) {
            snapshots[0] = snapshotOf(loader);
        }
        for (int i = 0; i < carriers.length; i++) {
            snapshots[first + i] = captureFrom(carriers[i]);
        }
        return snapshots;
    }

    /** Another thread can end the caller's request at any moment. The carrier then finds no request at its second try. */
    private ThreadContextSnapshot captureFrom(Carrier carrier) {
        try {
            return carrier.capture();
        } catch (RuntimeException failure) {
            if (requestScope.isActive()) {
                throw failure;
            }
            return carrier.capture();
        }
    }

    /** The runner gives the thread its own loader back. */
    private static ThreadContextSnapshot snapshotOf(@Nullable ClassLoader loader) {
        return () -> {
            Thread.currentThread().setContextClassLoader(loader);
            return () -> {};
        };
    }

    /** Copies as much of the current thread's context as a durable task gets. */
    public StoredContext store() {
        Map<String, String> mdc = new LinkedHashMap<>();
        LogContext.capture().forEach((key, value) -> mdc.put(key, String.valueOf(value)));
        Map<String, Map<String, String>> carried = new LinkedHashMap<>();
        storable().forEach(carrier -> carried.put(carrier.name(), carrier.store()));
        carried.values().removeIf(Map::isEmpty);
        return new StoredContext(mdc, carried);
    }

    /** What of a stored context tells calls apart that would else be duplicates. A carrier that this build lacks does. */
    public Map<String, Map<String, String>> separating(StoredContext stored) {
        Map<String, Map<String, String>> separating = new HashMap<>(stored.carried());
        separating.remove(StorableCarrier.IDENTITY);
        separating.remove(StorableCarrier.TRACE);
        for (StorableCarrier carrier : storable()) {
            // The carrier may be request scoped, and the caller of cancel need not be in a request.
            if (separating.containsKey(carrier.name())
                    && !(requestScope.isActive() ? carrier.separatesCalls() : blank.get(carrier::separatesCalls))) {
                separating.remove(carrier.name());
            }
        }
        return separating;
    }

    public TaskContext load(StoredContext stored) {
        Map<String, Map<String, String>> left = new HashMap<>(stored.carried());
        List<ThreadContextSnapshot> snapshots = new ArrayList<>();
        for (StorableCarrier carrier : storable()) {
            Optional.ofNullable(left.remove(carrier.name())).map(carrier::load).ifPresent(snapshots::add);
        }
        left.remove(StorableCarrier.IDENTITY);
        left.remove(StorableCarrier.TRACE);
        if (!left.isEmpty()) {
            // To run without it could mean to run for the wrong tenant.
            snapshots.add(() -> {
                throw new IllegalStateException("The task has context from the TaskContextCarrier " + left.keySet()
                        + ", which this build lacks. Keep a carrier under its name until its tasks have run.");
            });
        }
        return new TaskContext(runner, Map.copyOf(stored.mdc()), snapshots.toArray(NO_SNAPSHOTS), null);
    }

    private List<StorableCarrier> storable() {
        return Stream.of(carriers)
                .filter(StorableCarrier.class::isInstance)
                .map(StorableCarrier.class::cast)
                .toList();
    }

    /** Runs callbacks that are not the current thread's own, so that neither sees the other's context. They run even if that fails. */
    public void runApart(Runnable callbacks) {
        AtomicBoolean begun = new AtomicBoolean();
        try {
            ThreadContextSnapshot[] cleared =
                    Stream.of(carriers).map(Carrier::cleared).toArray(ThreadContextSnapshot[]::new);
            new TaskContext(runner, Map.of(), cleared, null).run(() -> {
                begun.set(true);
                callbacks.run();
            });
        } finally {
            if (!begun.get()) {
                callbacks.run();
            }
        }
    }

    /** A context that belongs to no caller. */
    public TaskContext blank() {
        return blank;
    }

    public Transactions transactions() {
        return transactions;
    }

    public EventLoops eventLoops() {
        return eventLoops;
    }

    public ReactiveTransactions reactiveTransactions() {
        return reactiveTransactions;
    }

    public MessageChannel.Finder channels() {
        return channels;
    }
}
