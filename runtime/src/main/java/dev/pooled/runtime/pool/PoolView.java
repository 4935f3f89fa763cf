package dev.pooled.runtime.pool;

import dev.pooled.runtime.engine.TaskOptions;

/** A pool as an executor whose tasks have a key or a priority. */
final class PoolView extends AbstractPoolExecutor {

    PoolView(Dispatcher dispatcher, TaskOptions options) {
        super(dispatcher, options);
    }
}
