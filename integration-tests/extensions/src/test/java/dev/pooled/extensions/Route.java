package dev.pooled.extensions;

import dev.pooled.Pool;
import dev.pooled.Pools;
import java.util.List;
import java.util.concurrent.Executors;

/** The ways in which code reaches a pool. */
enum Route {
    VOID,
    FUTURE,
    STAGE,
    UNI,
    EXECUTE,
    SUBMIT,
    SUPPLY,
    SYNC_STAGE,
    ASYNC_STAGE,
    NESTED,
    /** Virtual threads on Java 21 and later. */
    IO,
    /** The rest block the caller, so they are not for an event loop. */
    INVOKE_ALL,
    INVOKE_ANY,
    OVERFLOW;

    boolean blocks() {
        return compareTo(INVOKE_ALL) >= 0;
    }

    void take(Work work, Pools pools, Runnable body) throws Exception {
        Pool pool = pools.get("one");
        switch (this) {
            case VOID -> work.run(body);
            case FUTURE -> work.future(body);
            case STAGE -> work.stage(body);
            case UNI -> work.uni(body).subscribe().with(done -> {});
            case EXECUTE -> pool.execute(body);
            case SUBMIT -> pool.submit(Executors.callable(body));
            case SUPPLY -> pool.runAsync(body);
            case SYNC_STAGE -> work.stage(() -> {}).thenApply(done -> 1).thenRun(body);
            case ASYNC_STAGE -> work.stage(() -> {}).thenApplyAsync(done -> 1).thenRunAsync(body);
            case NESTED -> work.run(() -> work.stage(body));
            case IO -> pools.get("io").execute(body);
            case INVOKE_ALL -> pools.get("io").invokeAll(List.of(Executors.callable(body)));
            case INVOKE_ANY -> pools.get("io").invokeAny(List.of(Executors.callable(body)));
            case OVERFLOW -> pools.get("tight").execute(body);
        }
    }
}
