/** What a task takes along from its caller, and what it must leave behind. */
@NullMarked
package dev.pooled.runtime.context;

import org.jspecify.annotations.NullMarked;
