/** The read-only JSON at {@code /q/pooled}. */
@NullMarked
package dev.pooled.runtime.endpoint;

import org.jspecify.annotations.NullMarked;
