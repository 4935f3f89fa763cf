/** Puts the pools together when the application starts. Nothing from here down is API. */
@NullMarked
package dev.pooled.runtime;

import org.jspecify.annotations.NullMarked;
