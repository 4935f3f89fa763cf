/** Tells the application what it would not hear of otherwise: events, and the failures of tasks. */
@NullMarked
package dev.pooled.runtime.report;

import org.jspecify.annotations.NullMarked;
