package dev.pooled.runtime.context;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.arjuna.ats.arjuna.common.CoordinatorEnvironmentBean;
import com.arjuna.ats.arjuna.common.Uid;
import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.arjuna.coordinator.BasicAction;
import com.arjuna.ats.arjuna.coordinator.CheckedAction;
import com.arjuna.ats.arjuna.coordinator.CheckedActionFactory;
import dev.pooled.runtime.engine.CurrentThread;
import io.quarkus.arc.Arc;
import io.quarkus.runtime.BlockingOperationControl;
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.BeforeDestroyed;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import jakarta.transaction.TransactionScoped;
import java.util.Hashtable;
import java.util.concurrent.locks.LockSupport;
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

    /** A thread that has just handed its result over may need a moment to leave. */
    void awaitOthers(@Observes @BeforeDestroyed(TransactionScoped.class) Object transaction) {
        BasicAction action = BasicAction.Current();
        if (action == null
                || action.activeThreads() < 2
                || CurrentThread.origin() == null
                || !BlockingOperationControl.isBlockingAllowed()) {
            return;
        }
        for (int millis = 0; millis < PATIENCE_MILLIS && action.activeThreads() > 1; millis++) {
            LockSupport.parkNanos(MILLISECONDS.toNanos(1));
        }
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
            boolean hasConnection =
                    Arc.container().select(SharedConnections.class).stream().anyMatch(SharedConnections::retire);
            // A commit cancels the others' statements, and PostgreSQL then rolls back and reports success.
            if (isCommit && hasConnection) {
                BasicAction.Current().preventCommit();
                LOG.error(
                        "A task's transaction is rolled back, because another thread is still in it. "
                                + "Wait for that thread's work, or start it through a @Pooled method, which gets no transaction.");
            }
            Hashtable<?, ?> all = threads;
            synchronized (all) {
                all.values().removeIf(thread -> thread != Thread.currentThread());
            }
        }
    }
}
