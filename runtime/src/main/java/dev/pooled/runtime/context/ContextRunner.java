package dev.pooled.runtime.context;

import io.quarkus.arc.ArcContainer;
import io.quarkus.arc.InjectableContext.ContextState;
import io.quarkus.arc.ManagedContext;
import jakarta.enterprise.context.BeforeDestroyed;
import jakarta.enterprise.context.Destroyed;
import jakarta.enterprise.context.Initialized;
import jakarta.enterprise.inject.Any;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.eclipse.microprofile.context.spi.ThreadContextController;
import org.eclipse.microprofile.context.spi.ThreadContextSnapshot;
import org.jboss.logmanager.MDC;
import org.jspecify.annotations.Nullable;

/** Runs work in a caller's context and a request scope of its own. */
public final class ContextRunner {

    /** Code that runs in a context, and is told which request scope it has. */
    @FunctionalInterface
    public interface Work {

        /** Returning an {@link Unfinished} keeps the scope alive, until {@link TaskContext#destroy} is given it. */
        @Nullable
        Object runIn(TaskScope scope) throws Exception;
    }

    /** Set while a thread runs work with a transaction of its own suspended. */
    private static final ThreadLocal<Boolean> SUSPENDED = new ThreadLocal<>();

    private final ManagedContext requestScope;
    private final Transactions transactions;
    private final EventLoops eventLoops;
    private final ClassLoader applicationLoader;

    /** Whether a scope can wait until its task's Vert.x context is first used: it is kept there, and nobody observes it. */
    private final boolean defersScope;

    ContextRunner(
            ArcContainer container, Transactions transactions, EventLoops eventLoops, ClassLoader applicationLoader) {
        this.requestScope = container.requestContext();
        this.defersScope = eventLoops != EventLoops.ABSENT
                && container.getCurrentContextFactory().getClass().getName().startsWith("io.quarkus.vertx.")
                && Stream.of(Initialized.Literal.REQUEST, BeforeDestroyed.Literal.REQUEST, Destroyed.Literal.REQUEST)
                        .allMatch(event -> container
                                .resolveObserverMethods(Object.class, event, Any.Literal.INSTANCE)
                                .isEmpty());
        this.transactions = transactions;
        this.eventLoops = eventLoops;
        this.applicationLoader = applicationLoader;
    }

    /** Runs work on one of a pool's threads: one that has no context of its own. */
    public @Nullable Object runOnWorker(Map<String, Object> mdc, ThreadContextSnapshot[] carried, Work work)
            throws Exception {
        return runOnBareThread(true, mdc, carried, work, new TaskScope(requestScope));
    }

    /** Runs work on a thread that gets its own context back afterwards. */
    public @Nullable Object runOnBorrowedThread(Map<String, Object> mdc, ThreadContextSnapshot[] carried, Work work)
            throws Exception {
        return borrowThread(mdc, carried, work, new TaskScope(requestScope));
    }

    public static boolean hasSuspendedTransaction() {
        return SUSPENDED.get() != null;
    }

    void destroy(Map<String, Object> mdc, ThreadContextSnapshot[] carried, TaskScope scope) throws Exception {
        // The scope has what these wrote to it, and the task may have changed that since.
        ThreadContextSnapshot[] others = Stream.of(carried)
                .filter(snapshot -> !(snapshot instanceof ScopeSnapshot))
                .toArray(ThreadContextSnapshot[]::new);
        borrowThread(mdc, others, ending -> null, scope);
    }

    private @Nullable Object borrowThread(
            Map<String, Object> mdc, ThreadContextSnapshot[] carried, Work work, TaskScope scope) throws Exception {
        Runnable resumeTransaction = transactions.suspend();
        boolean isOutermost = resumeTransaction != null && !hasSuspendedTransaction();
        try {
            if (isOutermost) {
                SUSPENDED.set(true);
            }
            // Then the thread's own MDC and scope are in a Vert.x context that the work does not touch.
            return defersScope
                    ? runOnBareThread(false, mdc, carried, work, scope)
                    : runInPlaceOfOwnContext(mdc, carried, work, scope);
        } finally {
            if (isOutermost) {
                SUSPENDED.remove();
            }
            if (resumeTransaction != null) {
                resumeTransaction.run();
            }
        }
    }

    private @Nullable Object runInPlaceOfOwnContext(
            Map<String, Object> mdc, ThreadContextSnapshot[] carried, Work work, TaskScope scope) throws Exception {
        Map<String, Object> ownMdc = eventLoops == EventLoops.ABSENT ? LogContext.capture() : Map.of();
        ContextState ownScope = requestScope.getStateIfActive();
        try {
            return runOnBareThread(false, mdc, carried, work, scope);
        } finally {
            if (ownScope != null) {
                requestScope.activate(ownScope);
            } else {
                // Someone else's thread must not be left with so much as a destroyed scope.
                requestScope.deactivate();
            }
            LogContext.add(ownMdc);
        }
    }

    private @Nullable Object runOnBareThread(
            boolean onWorker, Map<String, Object> mdc, ThreadContextSnapshot[] carried, Work work, TaskScope scope)
            throws Exception {
        Thread thread = Thread.currentThread();
        ClassLoader ownLoader = thread.getContextClassLoader();
        // The stages of a plain future may have left another caller's entries on a worker.
        if (onWorker || eventLoops == EventLoops.ABSENT) {
            MDC.clear();
        }
        Runnable leaveVertxContext = eventLoops.enterNewContext(() -> {
            LogContext.add(mdc);
            if (defersScope) {
                scope.activate();
            }
        });
        try {
            useLoader(thread, applicationLoader);
            if (leaveVertxContext == null) {
                LogContext.add(mdc);
            }
            if (!defersScope) {
                scope.activate();
            }
            return carry(carried, 0, work, scope);
        } finally {
            // A destroyed scope is inactive already, and leaving it saves re-creating the thread-local entry.
            if (!defersScope && requestScope.isActive()) {
                requestScope.deactivate();
            }
            if (leaveVertxContext == null) {
                MDC.clear();
            } else {
                leaveVertxContext.run();
            }
            useLoader(thread, ownLoader);
        }
    }

    /** It is nearly always the same one, and other threads read the memory that a write would claim. */
    private static void useLoader(Thread thread, @Nullable ClassLoader loader) {
        if (thread.getContextClassLoader() != loader) {
            thread.setContextClassLoader(loader);
        }
    }

    private @Nullable Object carry(ThreadContextSnapshot[] carried, int index, Work work, TaskScope scope)
            throws Exception {
        if (index == carried.length) {
            return runInScope(work, scope);
        }
        ThreadContextController controller;
        try {
            controller = carried[index].begin();
        } catch (RuntimeException | Error failure) {
            scope.end();
            throw failure;
        }
        Object result = null;
        try {
            result = carry(carried, index + 1, work, scope);
            return result;
        } finally {
            endContext(controller, result, scope);
        }
    }

    private void endContext(ThreadContextController controller, @Nullable Object result, TaskScope scope) {
        try {
            controller.endContext();
        } catch (RuntimeException | Error failure) {
            try {
                Unfinished.stopIfAny(result);
            } finally {
                scope.end();
            }
            throw failure;
        }
    }

    private @Nullable Object runInScope(Work work, TaskScope scope) throws Exception {
        boolean keepsScope = false;
        try {
            Object result = work.runIn(scope);
            if (transactions.isOpen() && !commitsWithScope(result, scope)) {
                Unfinished.stopIfAny(result);
                throw new IllegalStateException(
                        "The task left a transaction open, which was rolled back. "
                                + "Commit it before returning, or use @Transactional. If it was to commit with the request scope, that failed, and the log says why.");
            }
            keepsScope = result instanceof Unfinished;
            return result;
        } catch (Throwable failure) {
            transactions.discardLeftover();
            throw failure;
        } finally {
            if (!keepsScope) {
                scope.end();
            }
        }
    }

    /** Ends the scope, which commits a transaction that was begun with {@code commitOnRequestScopeEnd}. */
    private boolean commitsWithScope(@Nullable Object result, TaskScope scope) {
        if (result instanceof Unfinished) {
            return false;
        }
        AtomicBoolean committed = new AtomicBoolean();
        transactions.whenEnded(committed::set);
        scope.end();
        return committed.get();
    }
}
