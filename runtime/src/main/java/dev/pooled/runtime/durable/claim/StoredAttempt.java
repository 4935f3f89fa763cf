package dev.pooled.runtime.durable.claim;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.pooled.Outcome;
import dev.pooled.StoredTask;
import dev.pooled.runtime.context.Contexts;
import dev.pooled.runtime.context.TaskContext;
import dev.pooled.runtime.durable.format.StoredCall;
import dev.pooled.runtime.durable.format.UnreadableCallException;
import dev.pooled.runtime.durable.sql.Claim;
import dev.pooled.runtime.durable.sql.ClaimTable;
import dev.pooled.runtime.engine.CurrentThread;
import dev.pooled.runtime.invoke.MethodTask;
import dev.pooled.runtime.invoke.TransactionGuard;
import dev.pooled.runtime.report.ErrorText;
import dev.pooled.runtime.scheduler.Traits;
import io.agroal.api.AgroalDataSource;
import jakarta.interceptor.InvocationContext;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** One attempt at a stored task, from its claim until its end has been written. */
public final class StoredAttempt {

    private static final Logger LOG = Logger.getLogger(StoredAttempt.class);

    /** What all attempts share. */
    record Services(ClaimTable table, AgroalDataSource application, FailureLog log) {}

    final Claim claim;
    final DurableMethod method;

    private final Services services;
    private final CommitFence fence;
    private final Consumer<StoredAttempt> whenOver;
    private final Supplier<List<@Nullable Object>> reader;
    private final InPool task;

    /** Empty until the body has begun. Reading them runs the application's code, which must not hold the claims up. */
    private volatile List<@Nullable Object> arguments = List.of();

    private final AtomicBoolean hasOutcome = new AtomicBoolean();

    @GuardedBy("this")
    private @Nullable End end;

    @GuardedBy("this")
    private boolean inBody;

    @GuardedBy("this")
    private boolean began;

    /** The consumer is told when the attempt has an outcome and its body has returned, so that attempts cannot overlap. */
    StoredAttempt(Claim claim, DurableMethod method, Services services, Consumer<StoredAttempt> whenOver) {
        this.claim = claim;
        this.method = method;
        this.services = services;
        this.whenOver = whenOver;
        Contexts contexts = method.pool().contexts();
        Supplier<List<@Nullable Object>> read;
        TaskContext loaded;
        try {
            StoredCall call = method.format().parse(claim.task().data());
            loaded = contexts.load(call.context());
            read = () -> method.format().read(claim.task().format(), call);
        } catch (RuntimeException unreadable) {
            loaded = contexts.blank();
            read = () -> {
                throw unreadable;
            };
        }
        this.reader = read;
        this.task = new InPool(loaded);
        this.fence = new CommitFence(claim, task, services.table(), services.application());
    }

    /** The task whose body the current thread is in, if that is a stored one. */
    public static Optional<StoredTask> current() {
        return CurrentThread.ownTask() instanceof InPool running ? Optional.of(running.view()) : Optional.empty();
    }

    void start() {
        task.submit();
    }

    boolean hasOutcome() {
        return hasOutcome.get();
    }

    /** Gives the task up, unless it has started. */
    void withdraw() {
        task.engine().withdraw(task);
    }

    /** Stops an attempt whose row is no longer this replica's, unless it is the attempt that has deleted it. */
    void claimLost() {
        if (!fence.isEndingTask()) {
            task.cancel(true);
        }
    }

    List<@Nullable Object> arguments() {
        return arguments;
    }

    /** Runs the method's other interceptors and its body. */
    public @Nullable Object proceed(InvocationContext invocation) throws Exception {
        return task.proceed(invocation, new TransactionGuard(fence));
    }

    private @Nullable Object runBody() throws Exception {
        synchronized (this) {
            if (hasOutcome.get() || claim.isDone()) {
                return null;
            }
            inBody = true;
            began = true;
        }
        try {
            // Past the limit, it may be the reading that kills each replica.
            if (!diedInLastAttempt()
                    || claim.task().attempts() == method.entry().attempts()) {
                arguments = reader.get();
            }
            if (diedInLastAttempt()) {
                throw new IllegalStateException(ClaimTable.REPLICA_GONE);
            }
            return method.call(this);
        } finally {
            leaveBody();
        }
    }

    private boolean diedInLastAttempt() {
        return claim.task().attempts() >= method.entry().attempts()
                && ClaimTable.REPLICA_GONE.equals(claim.task().lastError());
    }

    private synchronized void leaveBody() {
        inBody = false;
        if (end != null) {
            whenOver.accept(this);
        }
    }

    synchronized boolean isInBody() {
        return inBody;
    }

    private boolean isRetried(Throwable failure) {
        // A newer build may be able to read the call, whatever abortOn says.
        boolean hasNext = failure instanceof UnreadableCallException
                ? task.attempt() < method.entry().attempts()
                : method.settings().hasNextAttempt(task.attempt(), failure);
        return fence.wasRefused() || (hasNext && !fence.hasEndedTask());
    }

    /** The failure is null unless the attempt counts as a failed one. */
    void ended(Outcome outcome, @Nullable Throwable failure) {
        if (hasOutcome.getAndSet(true)) {
            return;
        }
        End how = End.Plain.GIVEN_BACK;
        try {
            how = failure == null ? endWithout(outcome) : endWith(failure);
        } finally {
            synchronized (this) {
                end = how;
                if (!inBody) {
                    whenOver.accept(this);
                }
            }
        }
    }

    private synchronized End endWithout(Outcome outcome) {
        if (outcome == Outcome.ABANDONED && isInBody()) {
            LOG.infof(
                    "Task %s of %s was interrupted by the shutdown, and will run again",
                    claim.row().id(), method.id());
        }
        return outcome == Outcome.SUCCEEDED ? End.Plain.SUCCEEDED : began ? End.Plain.GIVEN_BACK : End.Plain.UNCLAIMED;
    }

    private End endWith(Throwable failure) {
        if (fence.wasRefused()) {
            LOG.warnf(
                    "Task %s of %s was rolled back and uses no attempt, because its row is locked or another replica has taken it over",
                    claim.row().id(), method.id());
            return End.Plain.GIVEN_BACK;
        }
        if (fence.hasEndedTask()) {
            LOG.warnf(
                    failure,
                    "Task %s of %s has committed and is done, but failed afterwards",
                    claim.row().id(),
                    method.id());
            return fence.endAfterCommit();
        }
        boolean retried = isRetried(failure);
        services.log().add(this, failure, retried);
        String error = ErrorText.of(failure, method.settings().name());
        if (!retried) {
            return new End.Failure(diedInLastAttempt() ? null : error, failure);
        }
        return new End.Retry(error, Duration.ofNanos(task.engine().retryDelay(task, failure)));
    }

    /** Asked once the attempt is over. Whatever its outcome, a task whose transaction has committed is done. */
    synchronized End end() {
        return fence.hasEndedTask() ? fence.endAfterCommit() : requireNonNull(end);
    }

    Map<String, Object> mdc() {
        return task.mdc();
    }

    /** Fires {@code TaskFailed}. */
    void announce(Throwable failure) {
        method.pool().outcomes().announceLater(task, failure);
    }

    /** The attempt as a task of its pool. */
    private final class InPool extends MethodTask {

        /** Whether the attempt has failed, and the database keeps the task for another. */
        private volatile boolean staysStored;

        private final long dueAt = engine().now() - claim.waitedNanos();

        InPool(TaskContext context) {
            super(method.settings(), Traits.EXTERNAL, method.settings().options(), context);
        }

        StoredTask view() {
            return new StoredTaskView(claim.task(), method);
        }

        @Override
        protected @Nullable Object call() throws Exception {
            return runBody();
        }

        @Override
        public List<@Nullable Object> arguments() {
            return arguments;
        }

        @Override
        public int attempt() {
            return claim.task().attempts() + 1;
        }

        @Override
        public long waitingSince(long submittedAt) {
            return dueAt;
        }

        @Override
        public long keyWaitNanos() {
            return claim.keyWaitNanos();
        }

        /** The pool makes none itself. */
        @Override
        public boolean hasNextAttempt(Throwable failure) {
            staysStored = isRetried(failure);
            return false;
        }

        /** After any other end it goes on in its database. */
        @Override
        public boolean isCountedAs(Outcome outcome) {
            return outcome == Outcome.SUCCEEDED || (isFailure(outcome) && !staysStored);
        }

        @Override
        protected void ended(Outcome outcome, @Nullable Object result) {
            Throwable failure = isFailure(outcome) ? (Throwable) result : null;
            try {
                if (failure != null && !isCounted()) {
                    pool().outcomes().attemptFailed(signature(), outcome, failure);
                }
            } finally {
                StoredAttempt.this.ended(outcome, failure);
            }
        }

        private static boolean isFailure(Outcome outcome) {
            return outcome == Outcome.FAILED || outcome == Outcome.TIMED_OUT;
        }
    }
}
