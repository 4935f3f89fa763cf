package dev.pooled.runtime.context;

import io.quarkus.arc.Arc;
import io.quarkus.arc.ManagedContext;
import io.quarkus.runtime.BlockingOperationControl;
import io.quarkus.security.identity.CurrentIdentityAssociation;
import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.security.runtime.QuarkusPrincipal;
import io.quarkus.security.runtime.QuarkusSecurityIdentity;
import io.smallrye.mutiny.Context;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.helpers.UniCallbackSubscriber;
import io.smallrye.mutiny.operators.AbstractUni;
import io.smallrye.mutiny.operators.uni.builders.UniCreateFromKnownItem;
import io.smallrye.mutiny.subscription.UniSubscriber;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Carries the {@code SecurityIdentity}, without forcing a lazy authentication that the task may never need. */
@Singleton
public class IdentityCarrier implements StorableCarrier {

    private static final String PRINCIPAL = "principal";
    private static final String ROLE = "role:";

    private final CurrentIdentityAssociation association;
    private final ManagedContext requestScope = Arc.container().requestContext();

    IdentityCarrier(CurrentIdentityAssociation association) {
        this.association = association;
    }

    @Override
    public ScopeSnapshot capture() {
        Uni<SecurityIdentity> deferred = callersIdentity();
        if (deferred == null) {
            return ScopeSnapshot.EMPTY;
        }
        Awaited identity = deferred instanceof Awaited awaited ? awaited : new Awaited(deferred);
        return new ScopeSnapshot(() -> {
            SecurityIdentity known = identity.known;
            // Quarkus refuses to read a deferred identity on an event loop, where a stage may well run.
            if (known == null) {
                association.setIdentity(identity);
            } else {
                association.setIdentity(known);
            }
        });
    }

    @Override
    public String name() {
        return IDENTITY;
    }

    /** The name and the roles alone, since credentials and attributes may be secrets. */
    @Override
    public Map<String, String> store() {
        Uni<SecurityIdentity> deferred = callersIdentity();
        SecurityIdentity identity = deferred == null ? null : deferred.await().indefinitely();
        if (identity == null || identity.isAnonymous()) {
            return Map.of();
        }
        Map<String, String> stored = new TreeMap<>();
        stored.put(PRINCIPAL, identity.getPrincipal().getName());
        identity.getRoles().forEach(role -> stored.put(ROLE + role, ""));
        return stored;
    }

    @Override
    public ScopeSnapshot load(Map<String, String> stored) {
        QuarkusSecurityIdentity.Builder builder =
                QuarkusSecurityIdentity.builder().setPrincipal(new QuarkusPrincipal(stored.get(PRINCIPAL)));
        stored.keySet().stream()
                .filter(key -> key.startsWith(ROLE))
                .forEach(key -> builder.addRole(key.substring(ROLE.length())));
        SecurityIdentity identity = builder.build();
        return new ScopeSnapshot(() -> association.setIdentity(identity));
    }

    private @Nullable Uni<SecurityIdentity> callersIdentity() {
        try {
            return requestScope.isActive() ? association.getDeferredIdentity() : null;
        } catch (UnsupportedOperationException noDuplicatedContext) {
            // With quarkus.http.auth.propagate-security-identity, only code on such a context has an identity.
            return null;
        }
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
