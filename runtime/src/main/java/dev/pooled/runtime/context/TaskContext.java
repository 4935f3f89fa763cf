package dev.pooled.runtime.context;

import dev.pooled.runtime.engine.Continuation;
import dev.pooled.runtime.engine.Nesting;
import io.quarkus.arc.InjectableContext.ContextState;
import java.util.Map;
import java.util.function.Supplier;
import org.eclipse.microprofile.context.spi.ThreadContextController;
import org.eclipse.microprofile.context.spi.ThreadContextSnapshot;
import org.jboss.logmanager.MDC;
import org.jspecify.annotations.Nullable;

/** A copy of a caller's context, which can be put on any thread, any number of times, and is always taken off again. */
public final class TaskContext {

    /** Code that runs in a context, and is told which request scope it has. */
    @FunctionalInterface
    public interface Work {

        /** Returning a {@link Continuation} keeps the scope alive, until it is passed to {@link #destroy}. */
        @Nullable
        Object runIn(ContextState scope) throws Exception;
    }

    private final Contexts kinds;
    private final @Nullable ClassLoader loader;
    private final Map<String, Object> mdc;
    private final ThreadContextSnapshot[] carried;

    TaskContext(
            Contexts kinds, @Nullable ClassLoader loader, Map<String, Object> mdc, ThreadContextSnapshot[] carried) {
        this.kinds = kinds;
        this.loader = loader;
        this.mdc = mdc;
        this.carried = carried;
    }

    /** Runs work, in a new request scope, on one of a pool's threads: one that has no context of its own. */
    public @Nullable Object runOnWorker(Work work) throws Exception {
        return runOnBareThread(work, kinds.requestScope.initializeState());
    }

    /** Runs work, in a new request scope, on a thread that gets its own context back afterwards. */
    public @Nullable Object runOnBorrowedThread(Work work) throws Exception {
        return borrowThread(work, kinds.requestScope.initializeState());
    }

    /** As {@link #runOnBorrowedThread}, for code that throws no checked exception. */
    @SuppressWarnings({"unchecked", "NullAway"})
    public <T extends @Nullable Object> T get(Supplier<T> code) {
        try {
            return (T) runOnBorrowedThread(scope -> code.get());
        } catch (Exception e) {
            throw Failures.rethrow(e);
        }
    }

    public void run(Runnable code) {
        get(() -> {
            code.run();
            return true;
        });
    }

    /** Ends a scope that outlived its body. Its beans are destroyed inside this context, as they were created. */
    public void destroy(ContextState scope) {
        kinds.lingering.remove(scope);
        try {
            borrowThread(ending -> null, scope);
        } catch (Exception e) {
            throw Failures.rethrow(e);
        }
    }

    private @Nullable Object borrowThread(Work work, ContextState scope) throws Exception {
        Thread thread = Thread.currentThread();
        ClassLoader ownLoader = thread.getContextClassLoader();
        Runnable resumeTransaction = kinds.transactions().suspend();
        Runnable rejoinEventLoop = kinds.eventLoops().leave();
        Map<String, Object> ownMdc = LogContext.capture();
        ContextState ownScope = kinds.requestScope.getStateIfActive();
        try {
            return runOnBareThread(work, scope);
        } finally {
            if (ownScope == null) {
                kinds.requestScope.deactivate();
            } else {
                kinds.requestScope.activate(ownScope);
            }
            LogContext.replaceWith(ownMdc);
            if (rejoinEventLoop != null) {
                rejoinEventLoop.run();
                thread.setContextClassLoader(ownLoader);
            }
            if (resumeTransaction != null) {
                resumeTransaction.run();
            }
        }
    }

    private @Nullable Object runOnBareThread(Work work, ContextState scope) throws Exception {
        Thread thread = Thread.currentThread();
        ClassLoader ownLoader = thread.getContextClassLoader();
        try {
            useLoader(thread, loader);
            LogContext.replaceWith(mdc);
            kinds.requestScope.activate(scope);
            return carry(0, work, scope);
        } finally {
            // A destroyed scope is inactive already, and leaving it saves re-creating the thread-local entry.
            if (kinds.requestScope.isActive()) {
                kinds.requestScope.deactivate();
            }
            MDC.clear();
            useLoader(thread, ownLoader);
        }
    }

    /** It is nearly always the same one, and other threads read the memory that a write would claim. */
    private static void useLoader(Thread thread, @Nullable ClassLoader loader) {
        if (thread.getContextClassLoader() != loader) {
            thread.setContextClassLoader(loader);
        }
    }

    private @Nullable Object carry(int index, Work work, ContextState scope) throws Exception {
        if (index == carried.length) {
            return runInScope(work, scope);
        }
        ThreadContextController controller;
        try {
            controller = carried[index].begin();
        } catch (RuntimeException | Error failure) {
            kinds.requestScope.destroy(scope);
            throw failure;
        }
        try {
            return carry(index + 1, work, scope);
        } finally {
            controller.endContext();
        }
    }

    private @Nullable Object runInScope(Work work, ContextState scope) throws Exception {
        boolean listed = kinds.draining && Nesting.isInsideTask() && kinds.lingering.add(scope);
        boolean lingers = false;
        try {
            Object result = work.runIn(scope);
            if (kinds.transactions().discardLeftover()) {
                throw new IllegalStateException("The task left a transaction open, which was rolled back. "
                        + "Commit it before returning, or use @Transactional.");
            }
            lingers = result instanceof Continuation;
            return result;
        } catch (Throwable failure) {
            kinds.transactions().discardLeftover();
            throw failure;
        } finally {
            if (lingers) {
                kinds.lingering.add(scope);
            } else {
                if (listed) {
                    kinds.lingering.remove(scope);
                }
                kinds.requestScope.destroy(scope);
            }
        }
    }
}
