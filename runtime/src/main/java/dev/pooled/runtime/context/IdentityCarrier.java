package dev.pooled.runtime.context;

import io.quarkus.arc.Arc;
import io.quarkus.arc.ManagedContext;
import io.quarkus.runtime.BlockingOperationControl;
import io.quarkus.security.identity.CurrentIdentityAssociation;
import io.quarkus.security.identity.SecurityIdentity;
import io.smallrye.mutiny.Context;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.helpers.UniCallbackSubscriber;
import io.smallrye.mutiny.operators.AbstractUni;
import io.smallrye.mutiny.operators.uni.builders.UniCreateFromKnownItem;
import io.smallrye.mutiny.subscription.UniSubscriber;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.context.spi.ThreadContextController;
import org.eclipse.microprofile.context.spi.ThreadContextSnapshot;
import org.jspecify.annotations.Nullable;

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
        Awaited identity = deferred instanceof Awaited awaited ? awaited : new Awaited(deferred);
        return () -> {
            SecurityIdentity known = identity.known;
            // Quarkus refuses to read a deferred identity on an event loop, where a stage may well run.
            if (known == null) {
                association.setIdentity(identity);
            } else {
                association.setIdentity(known);
            }
            return NOTHING_TO_UNDO;
        };
    }

    /**
     * Emits on the subscriber's thread. The security check of a method that returns a stage calls the body from wherever
     * the identity is emitted, which would otherwise be the thread that authenticated it and not the pool's.
     */
    private static final class Awaited extends AbstractUni<SecurityIdentity> {

        private final Uni<SecurityIdentity> source;
        private volatile @Nullable SecurityIdentity known;

        Awaited(Uni<SecurityIdentity> source) {
            this.source = source;
            if (source instanceof UniCreateFromKnownItem<SecurityIdentity> ready) {
                ready.subscribe(
                        new UniCallbackSubscriber<>(identity -> known = identity, failure -> {}, Context.empty()));
            }
        }

        private SecurityIdentity resolve() {
            SecurityIdentity identity = source.await().indefinitely();
            known = identity;
            return identity;
        }

        @Override
        public void subscribe(UniSubscriber<? super SecurityIdentity> subscriber) {
            boolean mayWait = BlockingOperationControl.isBlockingAllowed();
            AbstractUni.subscribe(mayWait ? Uni.createFrom().item(this::resolve) : source, subscriber);
        }
    }
}
