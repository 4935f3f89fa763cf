package dev.pooled.benchmarks;

import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** One contender on one pool. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class Contest {

    @Param
    public Contender contender;

    @Param({"common", "expensive"})
    public String pool;

    Dispatch dispatch;

    @Setup
    public void start() {
        dispatch = contender.on(pool);
    }
}
