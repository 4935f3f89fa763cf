package dev.pooled.runtime.engine;

import static org.jetbrains.lincheck.datastructures.ManagedStrategyGuaranteeKt.forClasses;

import dev.pooled.runtime.scheduler.Admission;
import dev.pooled.runtime.scheduler.Execution;
import dev.pooled.runtime.scheduler.Internals;
import dev.pooled.runtime.scheduler.Prefetch;
import dev.pooled.runtime.scheduler.Scheduler;
import dev.pooled.runtime.scheduler.Shutdown;
import dev.pooled.runtime.scheduler.Waiters;
import dev.pooled.runtime.scheduler.Workers;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jetbrains.kotlinx.lincheck.Actor;
import org.jetbrains.kotlinx.lincheck.execution.ExecutionScenario;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Validate;
import org.jetbrains.lincheck.datastructures.verifier.EpsilonVerifier;

/** Two actions on a pool that run at once, and what must hold when both have ended. */
record Race(Runnable one, Runnable other, Runnable check) {

    private static final int INTERLEAVINGS = Integer.getInteger("interleavings", 200);

    private static final int LONGEST_LOOP = 500;

    /** These run under the engine's lock. Switching threads inside them would use up nearly all the tries in vain. */
    private static final String[] STATE_MACHINE = Stream.concat(
                    Internals.PRIVATE_PARTS.stream(),
                    Stream.of(
                            Execution.class,
                            Scheduler.class,
                            Admission.class,
                            Shutdown.class,
                            Prefetch.class,
                            Workers.class,
                            Waiters.class))
            .map(Class::getName)
            .toArray(String[]::new);

    private static Supplier<Race> explored;

    /** Has Lincheck try the interleavings, with a new race for each. */
    static void explore(Supplier<Race> race) {
        explored = race;
        new ModelCheckingOptions()
                .iterations(0)
                .addCustomScenario(new ExecutionScenario(
                        List.of(), List.of(List.of(actor("one")), List.of(actor("other"))), List.of(), null))
                .invocationsPerIteration(INTERLEAVINGS)
                .addGuarantee(forClasses(STATE_MACHINE).allMethods().ignore())
                // Lincheck takes a longer loop, such as one over a stack trace, for a wait, and lets the other thread
                // go first.
                .loopBound(2 * LONGEST_LOOP)
                .loopIterationsBeforeThreadSwitch(LONGEST_LOOP)
                .verifier(EpsilonVerifier.class)
                .minimizeFailedScenario(false)
                .check(Interleaving.class);
    }

    private static Actor actor(String method) {
        try {
            return new Actor(Interleaving.class.getMethod(method), List.of());
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException(e);
        }
    }

    /** What Lincheck creates and calls. It takes an exception for a result, so this counts the actions that return. */
    public static final class Interleaving {
        private final Race race = explored.get();
        private boolean oneReturned;
        private boolean otherReturned;

        public void one() {
            race.one.run();
            oneReturned = true;
        }

        public void other() {
            race.other.run();
            otherReturned = true;
        }

        @Validate
        public void check() {
            if (!oneReturned || !otherReturned) {
                throw new AssertionError("An action threw");
            }
            race.check.run();
        }
    }
}
