package dev.pooled.runtime.durable.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One row of a result, which outlives its connection. */
final class Row {

    private final Map<String, Integer> columns;
    private final @Nullable Object[] cells;

    Row(Map<String, Integer> columns, @Nullable Object[] cells) {
        this.columns = columns;
        this.cells = cells;
    }

    boolean has(String column) {
        return columns.containsKey(column) && cells[columns.get(column)] != null;
    }

    long number(String column) {
        return ((Number) cell(column)).longValue();
    }

    /** MariaDB has no booleans, only numbers. */
    boolean isTrue(String column) {
        return cell(column) instanceof Boolean flag ? flag : number(column) != 0;
    }

    String text(String column) {
        return cell(column) instanceof byte[] bytes ? new String(bytes, UTF_8) : (String) cell(column);
    }

    @Nullable
    String textOrNull(String column) {
        return has(column) ? text(column) : null;
    }

    byte[] bytes(String column) {
        return (byte[]) cell(column);
    }

    private Object cell(String column) {
        return requireNonNull(cells[requireNonNull(columns.get(column), column)], column);
    }
}
