package dev.pooled.runtime.context;

import io.quarkus.arc.Arc;
import io.quarkus.arc.ManagedContext;
import io.quarkus.runtime.BlockingOperationControl;
import io.quarkus.security.identity.CurrentIdentityAssociation;
import io.quarkus.security.identity.SecurityIdentity;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.operators.AbstractUni;
import io.smallrye.mutiny.subscription.UniSubscriber;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.context.spi.ThreadContextController;
import org.eclipse.microprofile.context.spi.ThreadContextSnapshot;

/** Carries the {@code SecurityIdentity}, without forcing a lazy authentication that the task may never need. */
@Singleton
public class IdentityCarrier implements Carrier {

    /** The identity lives in the task's request scope and ends with it. */
    private static final ThreadContextController NOTHING_TO_UNDO = () -> {};

    private final CurrentIdentityAssociation association;
    private final ManagedContext requestScope = Arc.container().requestContext();

    IdentityCarrier(CurrentIdentityAssociation association) {
        this.association = association;
    }

    @Override
    public ThreadContextSnapshot capture() {
        if (!requestScope.isActive()) {
            return () -> NOTHING_TO_UNDO;
        }
        Uni<SecurityIdentity> deferred = association.getDeferredIdentity();
        Uni<SecurityIdentity> identity = deferred instanceof Awaited ? deferred : new Awaited(deferred);
        return () -> {
            association.setIdentity(identity);
            return NOTHING_TO_UNDO;
        };
    }

    /**
     * Emits on the subscriber's thread. The security check of a method that returns a stage calls the body from wherever
     * the identity is emitted, which would otherwise be the thread that authenticated it and not the pool's.
     */
    private static final class Awaited extends AbstractUni<SecurityIdentity> {

        private final Uni<SecurityIdentity> source;

        Awaited(Uni<SecurityIdentity> source) {
            this.source = source;
        }

        @Override
        public void subscribe(UniSubscriber<? super SecurityIdentity> subscriber) {
            boolean mayWait = BlockingOperationControl.isBlockingAllowed();
            AbstractUni.subscribe(
                    mayWait ? Uni.createFrom().item(() -> source.await().indefinitely()) : source, subscriber);
        }
    }
}
