/** Calls that are stored in a database, and run by any replica. It is loaded only with a data source and Jackson. */
@NullMarked
package dev.pooled.runtime.durable;

import org.jspecify.annotations.NullMarked;
