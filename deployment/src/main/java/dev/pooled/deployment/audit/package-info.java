/** Finds application code that makes threads outside a pool. */
@NullMarked
package dev.pooled.deployment.audit;

import org.jspecify.annotations.NullMarked;
