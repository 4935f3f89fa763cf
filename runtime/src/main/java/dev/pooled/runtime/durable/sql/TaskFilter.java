package dev.pooled.runtime.durable.sql;

import dev.pooled.StoredTask;
import java.util.Collection;

/** Which rows a query is about. Each narrowing returns a new filter. */
public final class TaskFilter {

    public static final TaskFilter ALL = new TaskFilter(Sql.ALWAYS, Sql.ALWAYS);

    private final Sql fixed;
    private final Sql state;

    private TaskFilter(Sql fixed, Sql state) {
        this.fixed = fixed;
        this.state = state;
    }

    public TaskFilter methods(Collection<String> ids) {
        return and(ids.isEmpty() ? Sql.of("1 = 0") : Sql.of("task_name in (?)", Sql.list(ids.stream())));
    }

    /** Some text, such as a NUL, would make the database fail rather than find nothing. */
    public TaskFilter id(String id) {
        return and(id.matches("[\\w-]+") ? Sql.of("task_instance = ?", id) : Sql.of("1 = 0"));
    }

    public TaskFilter key(String hash) {
        return and(Sql.of("key_hash = ?", hash));
    }

    TaskFilter keyedIn(String pool) {
        return and(Sql.of("key_hash is not null and pool = ?", pool));
    }

    public TaskFilter noKey() {
        return and(Sql.of("key_hash is null"));
    }

    public TaskFilter duplicatesOf(String hash) {
        return and(Sql.of("duplicate_hash = ? and key_hash is not null", hash));
    }

    public TaskFilter state(StoredTask.State wanted) {
        return new TaskFilter(fixed, Sql.of("? and ?", state, isIn(wanted)));
    }

    private TaskFilter and(Sql condition) {
        return new TaskFilter(Sql.of("? and ?", fixed, condition), state);
    }

    Sql condition() {
        return Sql.of("? and ?", fixed, state);
    }

    /** What may have changed since a row was found. It is wrapped so that no planner prefers its index to the primary key. */
    Sql stillChangeable() {
        return Sql.of("case when picked = false and ? then 1 end = 1", state);
    }

    static Sql isIn(StoredTask.State state) {
        return Sql.of(
                switch (state) {
                    case WAITING -> "picked = false and execution_time < " + Micros.NEVER;
                    case RUNNING -> "picked = true";
                    case FAILED -> "picked = false and execution_time = " + Micros.NEVER;
                });
    }
}
