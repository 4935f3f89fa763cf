/** What a task takes along from its caller, and what it must leave behind. One file for each kind of context. */
@NullMarked
package dev.pooled.runtime.context;

import org.jspecify.annotations.NullMarked;
