package dev.pooled.runtime.future;

import dev.pooled.runtime.engine.Engine;

/** What futures need from the pool that made them. */
public interface FuturePool extends StageExecutor {

    Engine engine();
}
