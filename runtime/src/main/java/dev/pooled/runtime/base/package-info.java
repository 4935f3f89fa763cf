/** Small things that all other packages may use. It needs only the JDK and the API. */
@NullMarked
package dev.pooled.runtime.base;

import org.jspecify.annotations.NullMarked;
