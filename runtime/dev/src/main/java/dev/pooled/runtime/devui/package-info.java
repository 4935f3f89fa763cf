/** The back end of the Dev UI page. It is a bean in dev mode only. */
@NullMarked
package dev.pooled.runtime.devui;

import org.jspecify.annotations.NullMarked;
