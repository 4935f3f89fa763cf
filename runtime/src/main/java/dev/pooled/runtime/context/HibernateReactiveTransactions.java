package dev.pooled.runtime.context;

import jakarta.inject.Singleton;
import org.hibernate.reactive.mutiny.Mutiny;

/** Hibernate Reactive and Panache both keep their sessions in the Vert.x context. */
@Singleton
public class HibernateReactiveTransactions implements ReactiveTransactions {

    private final EventLoops eventLoops;

    HibernateReactiveTransactions(EventLoops eventLoops) {
        this.eventLoops = eventLoops;
    }

    @Override
    public boolean isOpen() {
        return eventLoops.locals().values().stream()
                .anyMatch(local -> (local instanceof Mutiny.Session session && session.currentTransaction() != null)
                        || (local instanceof Mutiny.StatelessSession stateless
                                && stateless.currentTransaction() != null));
    }
}
