/** The configuration keys, and the reading and checking of their values. */
@NullMarked
package dev.pooled.runtime.config;

import org.jspecify.annotations.NullMarked;
