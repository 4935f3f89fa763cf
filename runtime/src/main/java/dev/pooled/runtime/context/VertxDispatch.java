package dev.pooled.runtime.context;

import io.vertx.core.impl.VertxImpl;
import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/**
 * Takes a worker off its Vert.x context, with the same effect as {@code endDispatch(null)}. That method also removes the
 * thread-local entry which the next task needs again, and on Java 17 this takes a seventh of a tiny task's time.
 */
final class VertxDispatch {

    private VertxDispatch() {}

    /**
     * The entry keeps the application's class loader alive, so run the result only on a thread that ends with the
     * application. It is null if this version of Vert.x has other fields, which costs only speed.
     */
    static @Nullable Runnable leaver() {
        try {
            Field entries = VertxImpl.class.getDeclaredField("nonVertxContextDispatch");
            Field context = Class.forName("io.vertx.core.impl.VertxImpl$ContextDispatch")
                    .getDeclaredField("context");
            entries.setAccessible(true);
            context.setAccessible(true);
            ThreadLocal<?> entry = (ThreadLocal<?>) entries.get(null);
            return () -> clear(context, entry.get());
        } catch (ReflectiveOperationException otherVersion) {
            return null;
        }
    }

    private static void clear(Field field, Object owner) {
        try {
            field.set(owner, null);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }
}
