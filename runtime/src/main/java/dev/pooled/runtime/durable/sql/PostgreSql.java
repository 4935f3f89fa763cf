package dev.pooled.runtime.durable.sql;

import io.agroal.api.configuration.AgroalConnectionFactoryConfiguration.TransactionIsolation;
import io.agroal.api.configuration.supplier.AgroalConnectionFactoryConfigurationSupplier;
import jakarta.ws.rs.DELETE;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** PostgreSQL, also behind a pooler in transaction mode: each setting lasts for one transaction. */
final class PostgreSql extends Dialect {

    /** Any number that the application's advisory locks are unlikely to use. It spells "pooled". */
    private static final long MIGRATION_LOCK = 0x706f6f6c6564L;

    private static final String MODE = " isolation level read committed read write";

    /** With either of these the driver cannot take several statements at once. */
    private static final Pattern FORCES_BINARY = Pattern.compile("prepareThreshold=-|forceBinary\\w*=true");

    /** A plan that was made while the table was empty is kept when it is full, so only plans by index are allowed. */
    private static final Sql SETTINGS = Sql.of("set_config('enable_seqscan', 'off', true),"
            + " set_config('enable_bitmapscan', 'off', true), set_config('enable_sort', 'off', true), set_config('jit', 'off', true),"
            + " set_config('plan_cache_mode', 'force_generic_plan', true),"
            + " set_config('idle_in_transaction_session_timeout', '" + IDLE_TIMEOUT_SECONDS + "s', true),"
            + " set_config('statement_timeout', '" + STATEMENT_TIMEOUT_SECONDS + "s', true)");

    private static final Sql ROLL_BACK_TO_SAVEPOINT = Sql.of("rollback to pooled");

    private final boolean sendsTogether;

    /** That of the extension's own connections. */
    private volatile String role = "none";

    PostgreSql(String driverSettings) {
        this.sendsTogether = !FORCES_BINARY.matcher(driverSettings).find();
    }

    @Override
    void configure(AgroalConnectionFactoryConfigurationSupplier connections) {
        connections
                .jdbcTransactionIsolation(TransactionIsolation.UNDEFINED)
                .jdbcProperty("socketTimeout", String.valueOf(NETWORK_TIMEOUT_SECONDS));
    }

    @Override
    void prepare(Connection connection, String url) throws SQLException {
        role = Sql.of("select current_setting('role') as role")
                .run(connection)
                .get(0)
                .rows()
                .get(0)
                .text("role");
    }

    /** One transaction, in one round trip. */
    @Override
    List<Result> run(Connection connection, List<Sql> statements) throws SQLException {
        return runAndCommit(connection, settings(LOCK_TIMEOUT_SECONDS), statements);
    }

    @Override
    boolean runsAtomically() {
        return true;
    }

    @Override
    List<Result> runInTransaction(Connection connection, List<Sql> statements, boolean first, int lockWaitSeconds)
            throws SQLException {
        List<Sql> before = first ? List.of(Sql.of("set transaction" + MODE), settings(lockWaitSeconds)) : List.of();
        return send(connection, before, statements, List.of());
    }

    /** For row-level security the application may have taken on a role that has no rights on the tables. */
    @Override
    List<Result> runForApplication(Connection connection, List<Sql> statements) throws SQLException {
        // After an error nothing else may come first.
        boolean recovers = statements.get(0).equals(ROLL_BACK_TO_SAVEPOINT);
        return send(
                connection,
                recovers
                        ? List.of()
                        : List.of(Sql.of(
                                "select set_config('pooled.role', current_setting('role'), true), set_config('role', ?, true)",
                                role)),
                statements,
                List.of(
                        Sql.of(
                                "select set_config('role', coalesce(nullif(current_setting('pooled.role'), ''), current_setting('role')), true)")));
    }

    private static Sql settings(int lockWaitSeconds) {
        return Sql.of("select ?, set_config('lock_timeout', '" + lockWaitSeconds + "s', true)", SETTINGS);
    }

    private List<Result> runAndCommit(Connection connection, Sql settings, List<Sql> statements) throws SQLException {
        try {
            return send(connection, List.of(Sql.of("begin" + MODE), settings), statements, List.of(Sql.of("commit")));
        } catch (SQLException failure) {
            try {
                Sql.of("rollback").run(connection);
            } catch (SQLException broken) {
                failure.addSuppressed(broken);
            }
            throw failure;
        }
    }

    /** Returns the results of the statements in the middle. */
    private List<Result> send(Connection connection, List<Sql> before, List<Sql> statements, List<Sql> after)
            throws SQLException {
        List<Sql> all =
                Stream.of(before, statements, after).flatMap(List::stream).toList();
        List<Result> results =
                runEach(connection, sendsTogether && all.size() > 1 ? List.of(Sql.join(";\n", all.stream())) : all);
        return results.subList(before.size(), before.size() + statements.size());
    }

    @Override
    void forgetInheritedSchema(Connection connection) throws SQLException {
        Sql.of("set local search_path to default").run(connection);
    }

    @Override
    Sql currentSchema() {
        return Sql.of("""
                select coalesce(max(nspname), current_schema())::text as name, count(*) as found
                from pg_class join pg_namespace on pg_namespace.oid = relnamespace
                where pg_class.oid = to_regclass('pooled_tasks')""");
    }

    @Override
    String binaryType() {
        return "bytea";
    }

    @Override
    String onlyKeyedRows() {
        return " where key_hash is not null";
    }

    /** Most rows live for moments, and compressing a large one costs three times as much as the rest of its insert. */
    @Override
    List<Sql> withoutCompression() {
        return List.of(Sql.of("alter table {schema}.pooled_tasks alter column task_data set storage external"));
    }

    @Override
    void migrate(Connection connection, List<Sql> statements) throws SQLException {
        Sql oneAtATime = Sql.of("select pg_advisory_xact_lock(?)", Sql.literal(MIGRATION_LOCK));
        runAndCommit(
                connection,
                Sql.of(
                        "select set_config('lock_timeout', ?, true), set_config('statement_timeout', '0', true)",
                        LOCK_TIMEOUT_SECONDS + "s"),
                Stream.concat(Stream.of(oneAtATime), statements.stream()).toList());
    }

    @Override
    Failure classify(SQLException failure) {
        return switch (String.valueOf(failure.getSQLState())) {
            case "42P01" -> Failure.MISSING_TABLE;
            case "42703" -> Failure.MISSING_COLUMN;
            case "42501" -> Failure.DENIED;
            case "55P03", "40P01", "23505", "42P07" -> Failure.CONTENTION;
            case "25006", "0A000" -> Failure.READ_ONLY;
            default -> Failure.OTHER;
        };
    }

    @Override
    Sql now() {
        return Sql.of("(extract(epoch from statement_timestamp()) * 1000000)::bigint");
    }

    @Override
    Sql nextNumber() {
        return Sql.of("nextval('{schema}.pooled_sequence')");
    }

    /** It steps through the index from one value to the next. */
    @Override
    Sql distinct(String column, String table) {
        return Sql.of("""
                with recursive found (%1$s) as (
                    select min(%1$s) from {schema}.%2$s
                    union all
                    select (select min(%1$s) from {schema}.%2$s where %1$s > found.%1$s) from found where %1$s is not null)
                select %1$s from found where %1$s is not null""".formatted(column, table));
    }

    @Override
    Sql forEach(List<String> values, UnaryOperator<Sql> query) {
        return Sql.of(
                "select found.* from unnest(?::text[]) given (value), lateral (?) found",
                values.toArray(String[]::new),
                query.apply(Sql.of("given.value")));
    }

    @Override
    Sql positionIn(List<String> ids) {
        return Sql.of("array_position(?::text[], task_instance::text)", (Object) ids.toArray(String[]::new));
    }

    /** Each is found by itself, since the planner may take a list of them for a reason to read all of the pool's. */
    @Override
    Sql deleteWakeUps(String pool, List<Long> ids) {
        return Sql.of("""
                delete from {schema}.pooled_wakeups where ctid = any(array(
                    select wakeup.ctid from unnest(?::bigint[]) wanted (number), lateral (
                        select ctid from {schema}.pooled_wakeups where pool = ? and id = wanted.number for update skip locked) wakeup))""", ids.stream().mapToLong(Long::longValue).toArray(), pool);
    }

    @Override
    Sql updateUnlocked(List<RowVersion> rows, Sql assignments, Sql condition) {
        return Sql.of(
                "update {schema}.pooled_tasks set ? where ? and ?", assignments, isUnlockedOneOf(rows), condition);
    }

    @Override
    Sql deleteUnlocked(List<RowVersion> rows) {
        return Sql.of("delete from {schema}.pooled_tasks where ?", isUnlockedOneOf(rows));
    }

    private Sql isUnlockedOneOf(List<RowVersion> rows) {
        return Sql.of("ctid = any(array(select address from (?) locked))", lockUnlocked(rows));
    }

    @Override
    Sql lockUnlocked(List<RowVersion> rows) {
        return Sql.of(
                """
                select task.* from unnest(?::text[], ?::bigint[]) wanted (id, version), lateral (
                    select ctid as address, task_instance as locked_id from {schema}.pooled_tasks
                    where task_instance = wanted.id and version = wanted.version for update skip locked) task""",
                rows.stream().map(RowVersion::id).toArray(String[]::new),
                rows.stream().mapToLong(RowVersion::version).toArray());
    }

    @Override
    ClaimResult claim(Database database, List<Sql> deletion, ClaimRequest request, String replica) {
        List<Result> results = database.run(
                Stream.concat(deletion.stream(), Stream.of(new PostgreSqlClaim(request, replica, now()).statement()))
                        .toList());
        List<Row> rows = results.get(results.size() - 1).rows();
        List<Row> claimed =
                rows.stream().filter(row -> row.has("task_instance")).toList();
        Map<RowVersion, Row> large = readLarge(database, claimed);
        Row summary = rows.get(0);
        return new ClaimResult(
                deletion.isEmpty() ? 0 : results.get(0).count(),
                claimed.stream()
                        .flatMap(row -> Stream.ofNullable(row.has("task_data") ? row : large.get(RowVersion.of(row))))
                        .map(Claim::of)
                        .toList(),
                (int) summary.number("due"),
                summary.has("methods_due") ? Set.of(summary.text("methods_due").split(" ")) : Set.of(),
                summary.has("until_next") ? Duration.of(summary.number("until_next"), ChronoUnit.MICROS) : null);
    }

    private Map<RowVersion, Row> readLarge(Database database, List<Row> claimed) {
        String[] ids = claimed.stream()
                .filter(row -> !row.has("task_data"))
                .map(row -> row.text("task_instance"))
                .toArray(String[]::new);
        return ids.length == 0
                ? Map.of()
                : database
                        .run(Sql.of(
                                "select ?, ? as clock, ctid::text as address from {schema}.pooled_tasks where task_instance = any(?::text[])",
                                TaskRow.COLUMNS,
                                now(),
                                ids))
                        .rows()
                        .stream()
                        .collect(Collectors.toMap(RowVersion::of, row -> row));
    }

    /**
     * It goes to the row's address, because at SERIALIZABLE a read of an index or of the table would conflict with every
     * insert. The id is for a row that has moved, as in a {@code vacuum full}.
     */
    @Override
    boolean takeInTransaction(Session transaction, Claim claim, Take take) throws SQLException {
        RowVersion row = claim.row();
        return take(
                        transaction,
                        Sql.of("ctid = ?::tid and task_instance || '' = ?", claim.address(), row.id()),
                        row,
                        take)
                || take(transaction, Sql.of("task_instance = ?", row.id()), row, take);
    }

    /** The savepoint lets a read-only transaction go on after its error. */
    private boolean take(Session transaction, Sql which, RowVersion row, Take take) throws SQLException {
        Sql lock = Sql.of(
                "select ctid from {schema}.pooled_tasks where ? and version = ? for update skip locked",
                which,
                row.version());
        try {
            List<Result> results = transaction.run(List.of(
                    Sql.of("savepoint pooled"),
                    Sql.of("set local enable_seqscan = off"),
                    switch (take) {
                        case LOCK -> lock;
                        case DELETE -> Sql.of("delete from {schema}.pooled_tasks where ctid = (?)", lock);
                        case MARK -> Sql.of("update {schema}.pooled_tasks set ? where ctid = (?)", markAsDone(), lock);
                    },
                    Sql.of("set local enable_seqscan to default"),
                    Sql.of("release pooled")));
            return results.get(2).count() > 0;
        } catch (SQLException e) {
            if (classify(e) == Failure.READ_ONLY) {
                transaction.run(ROLL_BACK_TO_SAVEPOINT);
            }
            throw e;
        }
    }
}
