package dev.pooled.deployment;

import io.quarkus.builder.item.SimpleBuildItem;
import java.util.Set;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;

/** The classes whose code may pass work to a pool, or hold a pool's future. It errs on the side of too many. */
public final class PoolUsersBuildItem extends SimpleBuildItem {

    private final Set<DotName> users;

    PoolUsersBuildItem(Set<DotName> users) {
        this.users = users;
    }

    boolean contains(ClassInfo type) {
        return users.contains(type.name());
    }

    boolean isEmpty() {
        return users.isEmpty();
    }
}
