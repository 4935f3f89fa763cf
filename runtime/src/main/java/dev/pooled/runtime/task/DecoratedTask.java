package dev.pooled.runtime.task;

import io.quarkus.arc.InjectableContext.ContextState;
import java.util.Map;
import org.eclipse.microprofile.context.spi.ThreadContextSnapshot;
import org.jspecify.annotations.Nullable;

/** A task of a pool that has decorators. */
final class DecoratedTask<W> extends PoolTask<W> {

    private final Decoration decoration;

    DecoratedTask(
            TaskSite<W> site,
            W work,
            @Nullable PoolFuture<?> future,
            Map<String, Object> mdc,
            ThreadContextSnapshot[] carried,
            Decoration decoration) {
        super(site, work, future, mdc, carried);
        this.decoration = decoration;
    }

    @Override
    @Nullable
    Object callBody(ContextState scope) {
        return decoration.around(() -> super.callBody(scope));
    }
}
