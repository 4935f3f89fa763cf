/** Turns a piece of work and its caller's context into a task for the engine, and the task's end into a result. */
@NullMarked
package dev.pooled.runtime.task;

import org.jspecify.annotations.NullMarked;
