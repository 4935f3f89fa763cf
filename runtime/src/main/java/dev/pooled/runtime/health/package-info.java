/** A readiness check, when the application has SmallRye Health. */
@NullMarked
package dev.pooled.runtime.health;

import org.jspecify.annotations.NullMarked;
