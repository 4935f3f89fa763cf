package dev.pooled.runtime.context;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.arjuna.ats.arjuna.AtomicAction;
import com.arjuna.ats.arjuna.common.CoordinatorEnvironmentBean;
import com.arjuna.ats.arjuna.common.Uid;
import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.arjuna.coordinator.ActionStatus;
import com.arjuna.ats.arjuna.coordinator.BasicAction;
import com.arjuna.ats.arjuna.coordinator.CheckedAction;
import com.arjuna.ats.arjuna.coordinator.CheckedActionFactory;
import com.arjuna.ats.internal.jta.resources.arjunacore.SynchronizationImple;
import dev.pooled.runtime.engine.CurrentThread;
import io.quarkus.arc.Arc;
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.Initialized;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import jakarta.transaction.TransactionScoped;
import java.util.Hashtable;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/**
 * Lets a task's transaction end as it should while other threads are still in it, as after a timeout.
 *
 * <p>Narayana means to detach those threads, but detaches the one that is ending the transaction. Agroal then refuses that
 * thread's rollback, and commits the connection. So the others are taken off Narayana's list before it gets to them.
 */
@Singleton
public class JtaSharedThreads {

    private static final Logger LOG = Logger.getLogger(JtaSharedThreads.class);

    private static final int PATIENCE_MILLIS = 1_000;

    void install(@Observes @Priority(Integer.MIN_VALUE) StartupEvent event) {
        CoordinatorEnvironmentBean narayana = arjPropertyManager.getCoordinatorEnvironmentBean();
        CheckedActionFactory original = narayana.getCheckedActionFactory();
        // Narayana's settings outlive a reload in dev mode.
        if (!(original instanceof ForTasks)) {
            narayana.setAllowCheckedActionFactoryOverride(true);
            narayana.setCheckedActionFactory(new ForTasks(original));
        }
    }

    /** Hibernate cancels the other threads' statements as a commit begins, so the wait for them has to come before that. */
    void watch(@Observes @Initialized(TransactionScoped.class) Object transaction) {
        if (CurrentThread.task() != null && BasicAction.Current() instanceof AtomicAction action) {
            action.addSynchronization(
                    new SynchronizationImple(new JtaCommitActions(() -> beforeCommit(action), () -> {})));
        }
    }

    private static void beforeCommit(BasicAction action) {
        if (action.activeThreads() > 1) {
            checkCommit(() -> action.activeThreads() <= 1);
        }
    }

    /** Waits for the other threads, and turns the commit into a rollback unless they leave the transaction whole. */
    private static void checkCommit(BooleanSupplier othersHaveLeft) {
        if (connections().noneMatch(SharedConnections::anyInUse)) {
            return;
        }
        if (!await(othersHaveLeft) || connections().anyMatch(SharedConnections::anyAborted)) {
            BasicAction.Current().preventCommit();
            LOG.error("A task's transaction is rolled back, because another thread is still in it or has failed in it. "
                    + "Wait for that thread's work, or start it through a @Pooled method, which gets no transaction.");
        }
    }

    private static Stream<SharedConnections> connections() {
        return Arc.container().select(SharedConnections.class).stream();
    }

    private static boolean await(BooleanSupplier condition) {
        // An interrupted thread would not park, and so would give up at once.
        boolean interrupted = false;
        for (int millis = 0; millis < PATIENCE_MILLIS && !condition.getAsBoolean(); millis++) {
            interrupted |= Thread.interrupted();
            LockSupport.parkNanos(MILLISECONDS.toNanos(1));
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return condition.getAsBoolean();
    }

    /** The ending thread holds the transaction's lock, so no other can come in, and one that leaves is held up in this method. */
    private static boolean isLeaving(Thread thread) {
        return !thread.isAlive()
                || Stream.of(thread.getStackTrace())
                        .anyMatch(frame -> frame.getMethodName().equals("removeChildThread"));
    }

    private record ForTasks(CheckedActionFactory original) implements CheckedActionFactory {

        @Override
        public CheckedAction getCheckedAction(Uid transaction, String type) {
            CheckedAction check = original.getCheckedAction(transaction, type);
            return CurrentThread.task() == null ? check : new ForgetOtherThreads(check);
        }
    }

    private static final class ForgetOtherThreads extends CheckedAction {

        private final CheckedAction original;

        ForgetOtherThreads(CheckedAction original) {
            this.original = original;
        }

        @Override
        @SuppressWarnings({"rawtypes", "JdkObsolete"})
        public void check(boolean isCommit, Uid transaction, Hashtable threads) {
            original.check(isCommit, transaction, threads);
            Hashtable<?, ?> all = threads;
            connections().forEach(SharedConnections::retire);
            // A thread may have come in since the commit began.
            if (isCommit && BasicAction.Current().status() == ActionStatus.RUNNING) {
                checkCommit(() -> all.values().stream()
                        .allMatch(thread -> thread == Thread.currentThread() || isLeaving((Thread) thread)));
            }
            synchronized (all) {
                all.values().removeIf(thread -> thread != Thread.currentThread());
            }
        }
    }
}
