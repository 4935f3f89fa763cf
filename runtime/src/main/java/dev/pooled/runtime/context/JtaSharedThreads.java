package dev.pooled.runtime.context;

import com.arjuna.ats.arjuna.common.CoordinatorEnvironmentBean;
import com.arjuna.ats.arjuna.common.Uid;
import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.arjuna.coordinator.CheckedAction;
import com.arjuna.ats.arjuna.coordinator.CheckedActionFactory;
import dev.pooled.runtime.engine.CurrentThread;
import io.quarkus.arc.Arc;
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Hashtable;

/**
 * Lets a task's transaction end as it should while other threads are still in it, as after a timeout.
 *
 * <p>Narayana means to detach those threads, but detaches the one that is ending the transaction. Agroal then refuses that
 * thread's rollback, and commits the connection. So the others are taken off Narayana's list before it gets to them.
 */
@Singleton
public class JtaSharedThreads {

    void install(@Observes @Priority(Integer.MIN_VALUE) StartupEvent event) {
        CoordinatorEnvironmentBean narayana = arjPropertyManager.getCoordinatorEnvironmentBean();
        CheckedActionFactory original = narayana.getCheckedActionFactory();
        // Narayana's settings outlive a reload in dev mode.
        if (!(original instanceof ForTasks)) {
            narayana.setAllowCheckedActionFactoryOverride(true);
            narayana.setCheckedActionFactory(new ForTasks(original));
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
            Arc.container().select(SharedConnections.class).forEach(SharedConnections::retire);
            Hashtable<?, ?> all = threads;
            synchronized (all) {
                all.values().removeIf(thread -> thread != Thread.currentThread());
            }
        }
    }
}
