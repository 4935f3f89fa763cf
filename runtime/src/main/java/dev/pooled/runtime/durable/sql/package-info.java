/** The tables of durable tasks and the SQL of each database. All times are the database's, in microseconds since 1970. */
@NullMarked
package dev.pooled.runtime.durable.sql;

import org.jspecify.annotations.NullMarked;
