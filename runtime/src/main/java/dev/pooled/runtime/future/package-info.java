/**
 * The futures that a pool hands out. They behave as the JDK's do, and each class of the hierarchy adds one thing:
 *
 * <ol>
 *   <li>{@code LinkedFuture} knows the tasks and the other futures that it is waiting for.
 *   <li>{@code ReadableFuture} has the ways to get the result, and knows whether anyone has seen a failure.
 *   <li>{@code ContextualFuture} runs synchronous stages in the context of the code that attached them.
 *   <li>{@code PoolFuture} makes each asynchronous stage a task.
 * </ol>
 */
@NullMarked
package dev.pooled.runtime.future;

import org.jspecify.annotations.NullMarked;
