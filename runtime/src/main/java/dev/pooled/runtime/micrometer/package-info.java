/** Meters, when the application has Micrometer. */
@NullMarked
package dev.pooled.runtime.micrometer;

import org.jspecify.annotations.NullMarked;
