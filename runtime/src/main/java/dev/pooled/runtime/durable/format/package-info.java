/** Turns a call into the JSON of its row and back, and makes sure that no value changes on the way. */
@NullMarked
package dev.pooled.runtime.durable.format;

import org.jspecify.annotations.NullMarked;
