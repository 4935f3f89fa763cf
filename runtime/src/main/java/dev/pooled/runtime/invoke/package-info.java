/** Turns calls of {@code @Pooled} methods into tasks. */
@NullMarked
package dev.pooled.runtime.invoke;

import org.jspecify.annotations.NullMarked;
