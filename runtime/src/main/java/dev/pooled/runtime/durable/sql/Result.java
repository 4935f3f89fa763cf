package dev.pooled.runtime.durable.sql;

import java.sql.Blob;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a statement has returned.
 *
 * @param count the rows that it has changed or found
 */
record Result(int count, List<Row> rows) {

    static Result of(ResultSet found) throws SQLException {
        try (found) {
            ResultSetMetaData metadata = found.getMetaData();
            Map<String, Integer> columns = new HashMap<>();
            for (int i = 1; i <= metadata.getColumnCount(); i++) {
                columns.put(metadata.getColumnLabel(i).toLowerCase(Locale.ROOT), i - 1);
            }
            List<Row> rows = new ArrayList<>();
            while (found.next()) {
                @Nullable Object[] cells = new Object[metadata.getColumnCount()];
                for (int i = 0; i < cells.length; i++) {
                    Object cell = found.getObject(i + 1);
                    cells[i] = cell instanceof Blob ? found.getBytes(i + 1) : cell;
                }
                rows.add(new Row(columns, cells));
            }
            return new Result(rows.size(), rows);
        }
    }

    <T> List<T> map(Function<Row, T> reader) {
        return rows.stream().map(reader).toList();
    }
}
