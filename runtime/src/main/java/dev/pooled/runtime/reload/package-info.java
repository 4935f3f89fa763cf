/** Makes the limits of running pools follow their configuration. */
@NullMarked
package dev.pooled.runtime.reload;

import org.jspecify.annotations.NullMarked;
