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
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Hashtable;
import java.util.concurrent.locks.LockSupport;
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

    /** Returns whether the other threads have finished in time. */
    private static boolean awaitOthers(Hashtable<?, ?> threads) {
        for (int millis = 0; millis < PATIENCE_MILLIS; millis++) {
            if (threads.values().stream()
                    .allMatch(thread -> thread == Thread.currentThread() || isLeaving((Thread) thread))) {
                return true;
            }
            LockSupport.parkNanos(MILLISECONDS.toNanos(1));
        }
        return false;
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
            boolean hasConnection =
                    Arc.container().select(SharedConnections.class).stream().anyMatch(SharedConnections::retire);
            // A commit cancels the others' statements, and PostgreSQL then rolls back and reports success.
            if (isCommit && hasConnection && !awaitOthers(all)) {
                BasicAction.Current().preventCommit();
                LOG.error(
                        "A task's transaction is rolled back, because another thread is still in it. "
                                + "Wait for that thread's work, or start it through a @Pooled method, which gets no transaction.");
            }

            synchronized (all) {
                all.values().removeIf(thread -> thread != Thread.currentThread());
            }
        }
    }
}
