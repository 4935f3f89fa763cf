/** The Dev UI card. */
@NullMarked
package dev.pooled.deployment.devui;

import org.jspecify.annotations.NullMarked;
