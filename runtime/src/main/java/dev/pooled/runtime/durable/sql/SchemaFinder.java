package dev.pooled.runtime.durable.sql;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the schema that has the tables, or is to get them. */
record SchemaFinder(Dialect dialect, OwnConnections connections) {

    private static final String KEY = "quarkus.pooled.durable.schema";

    String find(@Nullable String configured) throws SQLException {
        return configured == null
                ? connections.useUnprepared(this::ofNewConnection)
                : asTheDatabaseSpellsIt(configured);
    }

    /** All of this is rolled back, since behind a pooler the server's session is shared. */
    private String ofNewConnection(Connection connection) throws SQLException {
        connection.setAutoCommit(false);
        try {
            dialect.forgetInheritedSchema(connection);
            connections.prepareAsNew(connection);
            Row schema = current(connection);
            // Format 1 had its table wherever a borrowed connection would find it.
            if (schema.number("found") == 0 && connections.prepareAsBorrowed(connection)) {
                Row borrowed = current(connection);
                schema = borrowed.number("found") > 0 || !schema.has("name") ? borrowed : schema;
            }
            if (!schema.has("name")) {
                throw new SetupException(
                        "A new connection has no schema for the tables of durable tasks. Name one in " + KEY + ".",
                        null);
            }
            return schema.text("name");
        } finally {
            if (!connection.isClosed() && !connection.getAutoCommit()) {
                connection.rollback();
            }
        }
    }

    private Row current(Connection connection) throws SQLException {
        return dialect.currentSchema().run(connection).get(0).rows().get(0);
    }

    /** A name that was not quoted when the schema was created has been put in upper or lower case. */
    private String asTheDatabaseSpellsIt(String configured) throws SQLException {
        Sql query = Sql.of(
                "select SCHEMA_NAME from INFORMATION_SCHEMA.SCHEMATA where lower(SCHEMA_NAME) = lower(?)", configured);
        List<String> names = connections
                .use(connection -> dialect.run(connection, List.of(query)))
                .get(0)
                .map(row -> row.text("schema_name"));
        if (names.contains(configured) || names.size() == 1) {
            return names.contains(configured) ? configured : names.get(0);
        }
        throw new SetupException(
                KEY + " is " + configured
                        + (names.isEmpty()
                                ? ", but there is no such schema, or the data source's user may not use it. Create it, or correct the key."
                                : ", which could be any of " + names + ". Write it as the database does."),
                null);
    }
}
