package dev.pooled.runtime.durable.sql;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A statement, or a part of one, with the values of its parameters. Tables are named as {@code {schema}.pooled_tasks}, so
 * that a connection's own schema never matters.
 */
record Sql(String text, List<@Nullable Object> values) {

    static final Sql ALWAYS = of("1 = 1");

    /** Each {@code ?} takes an argument. One that is itself an {@code Sql} is written in its place. */
    static Sql of(String template, @Nullable Object... arguments) {
        StringBuilder text = new StringBuilder();
        List<@Nullable Object> values = new ArrayList<>();
        int from = 0;
        for (Object argument : arguments) {
            int mark = template.indexOf('?', from);
            text.append(template, from, mark);
            from = mark + 1;
            if (argument instanceof Sql part) {
                text.append(part.text);
                values.addAll(part.values);
            } else {
                text.append('?');
                values.add(argument);
            }
        }
        return new Sql(text.append(template, from, template.length()).toString(), values);
    }

    /** A number that is written out, so that a query planner can see it. */
    static Sql literal(long number) {
        return of(Long.toString(number));
    }

    static Sql join(String separator, Stream<Sql> parts) {
        StringJoiner text = new StringJoiner(separator);
        List<@Nullable Object> values = new ArrayList<>();
        parts.forEach(part -> {
            text.add(part.text);
            values.addAll(part.values);
        });
        return new Sql(text.toString(), values);
    }

    /** The inside of an {@code in (...)}. There must be at least one value. */
    static Sql list(Stream<?> values) {
        return join(", ", values.map(value -> of("?", value)));
    }

    Sql inSchema(String quotedSchema) {
        return new Sql(text.replace("{schema}", quotedSchema), values);
    }

    /** Returns a result for each of its statements. */
    List<Result> run(Connection connection) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(text)) {
            for (int i = 0; i < values.size(); i++) {
                statement.setObject(i + 1, values.get(i));
            }
            List<Result> results = new ArrayList<>();
            for (boolean hasRows = statement.execute();
                    hasRows || statement.getUpdateCount() >= 0;
                    hasRows = statement.getMoreResults()) {
                results.add(
                        hasRows
                                ? Result.of(statement.getResultSet())
                                : new Result(statement.getUpdateCount(), List.of()));
            }
            return results;
        }
    }
}
