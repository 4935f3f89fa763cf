package dev.pooled.runtime.durable;

import com.github.kagkarlsson.scheduler.Resolvable;
import com.github.kagkarlsson.scheduler.SchedulerName;
import com.github.kagkarlsson.scheduler.TaskResolver;
import com.github.kagkarlsson.scheduler.event.SchedulerListeners;
import com.github.kagkarlsson.scheduler.jdbc.DefaultJdbcCustomization;
import com.github.kagkarlsson.scheduler.jdbc.JdbcTaskRepository;
import com.github.kagkarlsson.scheduler.jdbc.JdbcTaskRepositoryContext;
import com.github.kagkarlsson.scheduler.serializer.Serializer;
import com.github.kagkarlsson.scheduler.task.Execution;
import com.github.kagkarlsson.scheduler.task.Task;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Claims, and the search for dead claims, by db-scheduler's repository. Its {@code Scheduler} is not used: that
 * has threads and fixed limits of its own, and deletes the rows of methods that it does not know.
 */
final class Claims {

    private final DataSource source;
    private final Dialect dialect;
    private final Clock clock;
    private final SchedulerName replica =
            new SchedulerName.Fixed(UUID.randomUUID().toString());
    private final Map<String, JdbcTaskRepository> byMethod = new ConcurrentHashMap<>();
    private final JdbcTaskRepository anyMethod;

    Claims(DataSource source, Dialect dialect, Clock clock) {
        this.dialect = dialect;
        this.source = source;
        this.clock = clock;
        this.anyMethod = repositoryOf("");
    }

    private JdbcTaskRepository repositoryOf(String method) {
        return new JdbcTaskRepository(
                source,
                false,
                new Queries(method, dialect),
                "pooled_tasks",
                new AnyName(clock),
                replica,
                new AsBytes(),
                false,
                clock::instant);
    }

    /** Claims up to this many due calls of one method, oldest first. */
    List<Claim> take(String method, int limit) {
        JdbcTaskRepository repository = byMethod.computeIfAbsent(method, this::repositoryOf);
        return claimsOf(
                dialect == Dialect.H2
                        ? pickOneByOne(repository, limit)
                        : repository.lockAndGetDue(clock.instant(), limit));
    }

    /** Takes no lock, because H2 would never free those of a replica that froze. */
    private List<Execution> pickOneByOne(JdbcTaskRepository repository, int limit) {
        List<Execution> picked = new ArrayList<>();
        List<Execution> due;
        do {
            due = repository.getDue(clock.instant(), limit - picked.size());
            due.forEach(row -> repository.pick(row, clock.instant()).ifPresent(picked::add));
        } while (picked.size() < limit && !due.isEmpty());
        return picked;
    }

    /** The claims, of any replica, that have not been renewed since then. */
    List<Claim> silentSince(Instant time) {
        return claimsOf(anyMethod.getDeadExecutions(time));
    }

    private static List<Claim> claimsOf(List<Execution> rows) {
        return rows.stream()
                .map(row -> new Claim(row.getId(), row.getTaskName(), row.version, row.consecutiveFailures, (byte[])
                        row.taskInstance.getData()))
                .toList();
    }

    private static final class Queries extends DefaultJdbcCustomization {

        private final String method;
        private final Dialect dialect;

        Queries(String method, Dialect dialect) {
            super(true);
            this.dialect = dialect;
            this.method = method;
        }

        @Override
        public boolean supportsSingleStatementLockAndFetch() {
            return dialect == Dialect.POSTGRESQL;
        }

        /** It takes one round trip, so no transaction waits for a replica that has frozen between two statements. */
        @Override
        public List<Execution> lockAndFetchSingleStatement(
                JdbcTaskRepositoryContext repository, Instant now, int limit, boolean byPriority) {
            return repository.jdbcRunner.query(
                    "with claimed as (update pooled_tasks set picked = true, picked_by = ?, last_heartbeat = ?, version = version + 1"
                            + " where task_instance = any(array(select task_instance" + fromDue(limit)
                            + " for update skip locked)) returning *)"
                            + " select * from claimed order by execution_time",
                    statement -> {
                        int index = 0;
                        statement.setString(++index, repository.schedulerName.getName());
                        setInstant(statement, ++index, now);
                        statement.setBoolean(++index, false);
                        setInstant(statement, ++index, now);
                    },
                    repository.resultSetMapper.get());
        }

        @Override
        public boolean supportsGenericLockAndFetch() {
            return true;
        }

        @Override
        public String createGenericSelectForUpdateQuery(String table, int limit, String condition, boolean byPriority) {
            return "select *" + fromDue(limit) + " for update skip locked";
        }

        @Override
        public String createSelectDueQuery(String table, int limit, String condition, boolean byPriority) {
            return "select *" + fromDue(limit);
        }

        /** The build allows no id that would need escaping. */
        private String fromDue(int limit) {
            return " from pooled_tasks where picked = ? and execution_time <= ? and task_name = '" + method
                    + "' and format <= " + CallFormat.VERSION + dialect.byDueTime() + " limit " + limit;
        }

        @Override
        public void setInstant(PreparedStatement statement, int index, Instant time) throws SQLException {
            statement.setLong(index, Micros.of(time));
        }

        @Override
        public @Nullable Instant getInstant(ResultSet row, String column) throws SQLException {
            long micros = row.getLong(column);
            return row.wasNull() ? null : Micros.toInstant(micros);
        }
    }

    /** The repository asks this for the type of a row's data, which is the same for all. */
    private static final class AnyName extends TaskResolver {

        private final Task<byte[]> task = Tasks.oneTime("any", byte[].class).execute((instance, context) -> {});

        AnyName(Clock clock) {
            super(SchedulerListeners.NOOP, clock::instant, List.of());
        }

        @Override
        @SuppressWarnings("rawtypes")
        public Optional<Task> resolve(Resolvable row, boolean rememberIfUnknown) {
            return Optional.of(task);
        }
    }

    private static final class AsBytes implements Serializer {

        @Override
        public byte[] serialize(Object data) {
            return (byte[]) data;
        }

        @Override
        public <T> T deserialize(Class<T> type, byte[] data) {
            return type.cast(data);
        }
    }
}
