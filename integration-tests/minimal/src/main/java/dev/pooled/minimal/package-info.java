/** The smallest application that uses a pool. */
@NullMarked
package dev.pooled.minimal;

import org.jspecify.annotations.NullMarked;
