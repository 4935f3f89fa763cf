package dev.pooled.runtime.durable.sql;

import io.agroal.api.configuration.AgroalConnectionFactoryConfiguration.TransactionIsolation;
import io.agroal.api.configuration.supplier.AgroalConnectionFactoryConfigurationSupplier;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** PostgreSQL, also behind a pooler in transaction mode: each setting lasts for one transaction. */
final class PostgreSql extends Dialect {

    /** Any number that the application's advisory locks are unlikely to use. It spells "pooled". */
    private static final long MIGRATION_LOCK = 0x706f6f6c6564L;

    /** What a claim may return with its rows. The server could not commit while it waits to send more to a frozen replica. */
    private static final int REPLY_BYTES = 64 * 1024;

    private static final Sql BEGIN = Sql.of("begin isolation level read committed read write");

    /** A plan that was made while the table was empty is kept when it is full, so only plans by index are allowed. */
    private static final Sql SETTINGS = Sql.of("select set_config('enable_seqscan', 'off', true),"
            + " set_config('enable_bitmapscan', 'off', true), set_config('enable_sort', 'off', true),"
            + " set_config('jit', 'off', true), set_config('lock_timeout', '" + LOCK_TIMEOUT_SECONDS + "s', true),"
            + " set_config('statement_timeout', '" + STATEMENT_TIMEOUT_SECONDS + "s', true)");

    @Override
    void configure(AgroalConnectionFactoryConfigurationSupplier connections) {
        connections
                .jdbcTransactionIsolation(TransactionIsolation.UNDEFINED)
                .jdbcProperty("socketTimeout", String.valueOf(NETWORK_TIMEOUT_SECONDS));
    }

    @Override
    void prepare(Connection connection, String url) {}

    /** One transaction, in one round trip. */
    @Override
    List<Result> run(Connection connection, List<Sql> statements) throws SQLException {
        return inTransaction(connection, SETTINGS, statements);
    }

    private static List<Result> inTransaction(Connection connection, Sql settings, List<Sql> statements)
            throws SQLException {
        try {
            Stream<Sql> all = Stream.of(Stream.of(BEGIN, settings), statements.stream(), Stream.of(Sql.of("commit")))
                    .flatMap(part -> part);
            return Sql.join(";\n", all).run(connection).subList(2, 2 + statements.size());
        } catch (SQLException failure) {
            try {
                Sql.of("rollback").run(connection);
            } catch (SQLException broken) {
                failure.addSuppressed(broken);
            }
            throw failure;
        }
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

    @Override
    void migrate(Connection connection, List<Sql> statements) throws SQLException {
        Sql oneAtATime = Sql.of("select pg_advisory_xact_lock(?)", Sql.literal(MIGRATION_LOCK));
        inTransaction(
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

    /** It steps through the index from one method to the next. */
    @Override
    Sql methodIds() {
        return Sql.of("""
                with recursive methods (task_name) as (
                    select min(task_name) from {schema}.pooled_tasks
                    union all
                    select (select min(task_name) from {schema}.pooled_tasks where task_name > methods.task_name)
                    from methods where task_name is not null)
                select task_name from methods where task_name is not null""");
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

    private static Sql isUnlockedOneOf(List<RowVersion> rows) {
        return Sql.of(
                """
                ctid = any(array(
                    select task.ctid from unnest(?::text[], ?::bigint[]) wanted (id, version), lateral (
                        select ctid from {schema}.pooled_tasks
                        where task_instance = wanted.id and version = wanted.version for update skip locked) task))""",
                rows.stream().map(RowVersion::id).toArray(String[]::new),
                rows.stream().mapToLong(RowVersion::version).toArray());
    }

    @Override
    ClaimResult claim(Database database, List<RowVersion> finished, ClaimRequest request) {
        List<Result> results = database.run(
                finished.isEmpty() ? List.of(claim(request)) : List.of(deleteUnlocked(finished), claim(request)));
        List<Row> rows = results.get(results.size() - 1).rows();
        List<Row> claimed =
                rows.stream().filter(row -> row.has("task_instance")).toList();
        Map<RowVersion, Row> large = readLarge(database, claimed);
        Row summary = rows.get(0);
        return new ClaimResult(
                finished.isEmpty() ? 0 : results.get(0).count(),
                claimed.stream()
                        .flatMap(row -> Stream.ofNullable(row.has("task_data") ? row : large.get(RowVersion.of(row))))
                        .map(Claim::of)
                        .toList(),
                (int) summary.number("due"),
                summary.has("until_next") ? Duration.of(summary.number("until_next"), ChronoUnit.MICROS) : null);
    }

    /** Candidates are found without locks, and then locked one by one, so that no more rows are locked than are claimed. */
    private Sql claim(ClaimRequest request) {
        Sql isSmall = Sql.of(
                "octet_length(task_data) + coalesce(octet_length(last_error), 0) <= ?", REPLY_BYTES / request.limit());
        return Sql.of(
                """
                with candidates as materialized (
                    select method.priority, method.turn, task.ctid as address, task.execution_time - ? as until_due,
                        row_number() over (partition by method.turn order by task.execution_time) as round
                    from unnest(?::text[], ?::int[]) with ordinality method (id, priority, turn), lateral (
                        select ctid, execution_time from {schema}.pooled_tasks
                        where task_name = method.id and ? order by execution_time limit ?) task
                ), locked as (
                    select task.ctid
                    from (select address from candidates where until_due <= 0 order by priority, round, turn offset 0) due,
                        lateral (select ctid from {schema}.pooled_tasks
                            where ctid = due.address and picked is not true for update skip locked) task
                    limit ?
                ), claimed as (
                    update {schema}.pooled_tasks set ? where ctid = any(array(select ctid from locked))
                    returning task_instance, task_name, picked, consecutive_failures, execution_time, version, format,
                        ctid::text as address,
                        case when ? then task_data end as task_data, case when ? then last_error end as last_error
                )
                select * from (
                    select count(*) filter (where until_due <= 0) as due,
                        min(until_due) filter (where until_due > 0) as until_next
                    from candidates) summary left join claimed on true""",
                now(),
                request.methods().stream().map(ClaimRequest.Source::id).toArray(String[]::new),
                request.methods().stream()
                        .mapToInt(ClaimRequest.Source::priority)
                        .toArray(),
                ClaimTable.IS_CLAIMABLE,
                request.window(),
                request.limit(),
                ClaimTable.claimBy(request.replica()),
                isSmall,
                isSmall);
    }

    private static Map<RowVersion, Row> readLarge(Database database, List<Row> claimed) {
        String[] ids = claimed.stream()
                .filter(row -> !row.has("task_data"))
                .map(row -> row.text("task_instance"))
                .toArray(String[]::new);
        return ids.length == 0
                ? Map.of()
                : database
                        .run(Sql.of(
                                "select ?, ctid::text as address from {schema}.pooled_tasks where task_instance = any(?::text[])",
                                Claim.COLUMNS,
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
    boolean takeInTransaction(Database.Session transaction, Claim claim, boolean delete) throws SQLException {
        RowVersion row = claim.row();
        return take(
                        transaction,
                        Sql.of("ctid = ?::tid and task_instance || '' = ?", claim.address(), row.id()),
                        row,
                        delete)
                || take(transaction, Sql.of("task_instance = ?", row.id()), row, delete);
    }

    private static boolean take(Database.Session transaction, Sql which, RowVersion row, boolean delete)
            throws SQLException {
        Sql lock = Sql.of(
                "select ctid from {schema}.pooled_tasks where ? and version = ? for update skip locked",
                which,
                row.version());
        return transaction
                        .run(Sql.of(
                                "set local enable_seqscan = off; ?; set local enable_seqscan to default",
                                delete ? Sql.of("delete from {schema}.pooled_tasks where ctid = (?)", lock) : lock))
                        .get(1)
                        .count()
                > 0;
    }
}
