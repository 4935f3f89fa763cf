package dev.pooled.runtime.context;

import io.quarkus.arc.ArcContainer;
import io.quarkus.arc.InjectableContext.ContextState;
import io.quarkus.arc.ManagedContext;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.eclipse.microprofile.context.spi.ThreadContextSnapshot;

/** The kinds of context that this application has. */
public final class Contexts {

    private static final ThreadContextSnapshot[] NO_SNAPSHOTS = {};

    final ManagedContext requestScope;

    /** The scopes of tasks whose stage is pending, and once the drain has begun those of running tasks too. */
    final Set<ContextState> lingering = ConcurrentHashMap.newKeySet();

    volatile boolean draining;

    private final Transactions transactions;
    private final EventLoops eventLoops;
    private final Carrier[] carriers;
    private final ClassLoader applicationLoader = Thread.currentThread().getContextClassLoader();

    public Contexts(ArcContainer container) {
        this.requestScope = container.requestContext();
        this.transactions = container.instance(Transactions.class).orElse(Transactions.ABSENT);
        this.eventLoops = container.instance(EventLoops.class).orElse(EventLoops.ABSENT);
        this.carriers = Stream.concat(container.select(Carrier.class).stream(), ProviderCarrier.discover())
                .toArray(Carrier[]::new);
    }

    /** Copies the current thread's context. */
    public TaskContext capture() {
        ThreadContextSnapshot[] snapshots =
                carriers.length == 0 ? NO_SNAPSHOTS : new ThreadContextSnapshot[carriers.length];
        for (int i = 0; i < snapshots.length; i++) {
            snapshots[i] = carriers[i].capture();
        }
        return new TaskContext(this, Thread.currentThread().getContextClassLoader(), LogContext.capture(), snapshots);
    }

    /** A context that belongs to no caller. */
    public TaskContext blank() {
        return new TaskContext(this, applicationLoader, Map.of(), NO_SNAPSHOTS);
    }

    /** Lists the scopes of running tasks. Those that begin from now on list themselves. */
    public void expectDrain(Stream<ContextState> running) {
        draining = true;
        running.forEach(lingering::add);
    }

    /** Whether this thread is in the scope of an unfinished task, as Mutiny's callbacks for it are. */
    public boolean continuesTask() {
        ContextState scope = requestScope.getStateIfActive();
        return scope != null && lingering.contains(scope);
    }

    public Transactions transactions() {
        return transactions;
    }

    public EventLoops eventLoops() {
        return eventLoops;
    }
}
