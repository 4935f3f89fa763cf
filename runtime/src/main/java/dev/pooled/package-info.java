/** Named, bounded, isolated thread pools. Start at {@link dev.pooled.Pooled}. */
@NullMarked
package dev.pooled;

import org.jspecify.annotations.NullMarked;
