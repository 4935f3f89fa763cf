/** All that depends on the insides of ArC. */
@NullMarked
package dev.pooled.runtime.invoke.arc;

import org.jspecify.annotations.NullMarked;
