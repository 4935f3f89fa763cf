package dev.pooled.runtime.durable.sql;

import java.util.List;

/**
 * A claim as one statement of PostgreSQL's. Each row of its result has the summary, and any task that was claimed. The data of a
 * large task is left out.
 */
record PostgreSqlClaim(ClaimRequest request, String replica, Sql now) {

    /** What a claim may return with its rows. The server could not commit while it waits to send more to a frozen replica. */
    private static final int REPLY_BYTES = 64 * 1024;

    Sql statement() {
        return request.isNarrow() && request.methods().size() == 1
                ? ofOneMethod(request.methods().get(0))
                : ofAnyMethods();
    }

    /** With no turns to take, the rows can be locked as they are found. */
    private Sql ofOneMethod(ClaimRequest.Source method) {
        Sql locked = Sql.of("""
                select ctid from {schema}.pooled_tasks where task_name = ? and execution_time between ? and ? and ?
                order by execution_time limit ? for update skip locked""", method.id(), method.fromMicros(), now, ClaimTable.IS_CLAIMABLE, request.limit());
        return Sql.of(
                "with claimed as (?) select * from (select 0 as due, ?::text as methods_due) summary left join claimed on true",
                update(locked),
                method.id());
    }

    /** Candidates are found without locks, and then locked one by one, so that no more rows are locked than are claimed. */
    private Sql ofAnyMethods() {
        List<ClaimRequest.Source> methods = request.methods();
        Sql candidates = Sql.of(
                """
                select method.id, method.priority, method.turn, task.ctid as address, task.execution_time - ? as until_due,
                    row_number() over (partition by method.priority, method.turn order by task.execution_time) as round
                from unnest(?::text[], ?::int[], ?::int[], ?::bigint[]) method (id, priority, turn, start), lateral (
                    select ctid, execution_time from {schema}.pooled_tasks
                    where task_name = method.id and execution_time >= method.start and ? order by execution_time limit ?) task""",
                now,
                methods.stream().map(ClaimRequest.Source::id).toArray(String[]::new),
                methods.stream().mapToInt(ClaimRequest.Source::priority).toArray(),
                methods.stream().mapToInt(ClaimRequest.Source::turn).toArray(),
                methods.stream().mapToLong(ClaimRequest.Source::fromMicros).toArray(),
                ClaimTable.IS_CLAIMABLE,
                request.window());
        Sql locked = Sql.of("""
                select task.ctid from (
                        select address from candidates
                        where until_due <= 0 and priority <= all (select priority from candidates where until_due <= 0 and round = ?)
                        order by priority, round, turn offset 0) due,
                    lateral (select ctid from {schema}.pooled_tasks where ctid = due.address and picked is not true for update skip locked) task
                limit ?""", request.window(), request.limit());
        return Sql.of("""
                with candidates as materialized (?), claimed as (?)
                select * from (
                    select count(*) filter (where until_due <= 0) as due,
                        string_agg(distinct id, ' ') filter (where until_due <= 0) as methods_due,
                        min(until_due) filter (where until_due > 0) as until_next
                    from candidates) summary
                left join claimed on true""", candidates, update(locked));
    }

    private Sql update(Sql lockedAddresses) {
        Sql isSmall = Sql.of(
                "octet_length(task_data) + coalesce(octet_length(last_error), 0) <= ?", REPLY_BYTES / request.limit());
        return Sql.of("""
                update {schema}.pooled_tasks set ? where ctid = any(array(?))
                returning ?, ? as clock, ctid::text as address,
                    case when ? then task_data end as task_data, case when ? then last_error end as last_error""", ClaimTable.claimBy(replica), lockedAddresses, TaskRow.SMALL_COLUMNS, now, isSmall, isSmall);
    }
}
