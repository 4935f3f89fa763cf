/** Stopping the pools. */
@NullMarked
package dev.pooled.runtime.lifecycle;

import org.jspecify.annotations.NullMarked;
