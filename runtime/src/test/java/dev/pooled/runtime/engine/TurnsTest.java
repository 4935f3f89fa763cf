package dev.pooled.runtime.engine;

import static dev.pooled.TaskPriority.HIGH;
import static dev.pooled.TaskPriority.LOW;
import static dev.pooled.TaskPriority.NORMAL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Outcome;
import dev.pooled.RejectionPolicy;
import dev.pooled.TaskPriority;
import dev.pooled.runtime.scheduler.Scheduling;
import dev.pooled.runtime.scheduler.TaskKey;
import dev.pooled.runtime.scheduler.TaskOptions;
import dev.pooled.runtime.scheduler.Traits;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The order in which a pool of one thread starts what was queued while it was busy. */
class TurnsTest {

    @AutoClose
    final Rig rig = new Rig();

    private final List<String> started = new CopyOnWriteArrayList<>();

    private TestTask submit(String name, Object key, TaskPriority priority) {
        TaskOptions options = new TaskOptions(key == null ? null : TaskKey.of(key), priority, 1, null);
        return rig.submit(new TestTask(Traits.RESULT, options, () -> started.add(name)));
    }

    private TestTask holdUp(int queue) {
        rig.start(1, 1, queue);
        TestTask blocker = rig.block();
        blocker.awaitStart();
        return blocker;
    }

    private List<String> orderAfter(TestTask blocker) {
        blocker.finish();
        rig.awaitIdle();
        return started;
    }

    @Test
    void keysAndTheTasksWithNoneTakeTurns() {
        TestTask blocker = holdUp(100);
        Stream.of("a1", "a2", "a3", "-1", "-2", "-3", "b1", "b2")
                .forEach(name -> submit(name, name.startsWith("-") ? null : name.charAt(0), NORMAL));

        assertThat(orderAfter(blocker)).containsExactly("a1", "-1", "b1", "a2", "-2", "b2", "a3", "-3");
    }

    @Test
    void priorityGoesFirstExceptWithinAKey() {
        TestTask blocker = holdUp(100);
        submit("low of a", "a", LOW);
        submit("high of a", "a", HIGH);
        submit("normal", null, NORMAL);
        submit("high", "b", HIGH);

        assertThat(orderAfter(blocker)).containsExactly("high", "normal", "low of a", "high of a");
    }

    @Test
    void everySixteenthStartGoesToTheOldestThatIsPassedOver() {
        TestTask blocker = holdUp(100);
        submit("low", null, LOW);
        submit("normal", "a", NORMAL);
        IntStream.range(0, 40).forEach(i -> submit("high", null, HIGH));

        assertThat(List.of(orderAfter(blocker).indexOf("low"), started.indexOf("normal")))
                .containsExactly(15, 31);
    }

    @Test
    void discardOldestTakesFromTheKeyItselfOrElseTheLowestPriority() {
        rig.policy = RejectionPolicy.DISCARD_OLDEST;
        rig.scheduling = new Scheduling(1, 2, Scheduling.Rates.NONE, false, 1, 1);
        TestTask blocker = holdUp(4);
        submit("normal", null, NORMAL);
        submit("low, dropped", null, LOW);
        submit("a1, dropped", "a", NORMAL);
        submit("a2", "a", NORMAL);
        submit("a3", "a", NORMAL);
        submit("high", null, HIGH);
        submit("low, refused", null, LOW);

        assertThat(orderAfter(blocker)).containsExactly("high", "normal", "a2", "a3");
    }

    @Test
    void aQueueFullOfBusyKeysKeepsNobodyFromAFreeThread() {
        rig.start(1, 3, 2);
        for (String key : List.of("a", "b")) {
            TestTask holder = rig.submit(rig.blocker(TaskOptions.DEFAULT.withKey(TaskKey.of(key))));
            submit("behind " + key, key, NORMAL);
            holder.awaitStart();
        }

        assertThat(submit("other", "c", NORMAL).awaitOutcome()).isEqualTo(Outcome.SUCCEEDED);
        assertThat(submit("one too many", "a", NORMAL).rejection()).hasMessageContaining("per-key.queue-capacity");
    }

    @Test
    void aKeyIsNeverAskedAnythingUnderTheLock() {
        rig.start(1, 1, 10);
        Thread submitter = Thread.currentThread();
        AtomicBoolean askedByThePool = new AtomicBoolean();
        class Colliding {
            @Override
            public boolean equals(Object other) {
                askedByThePool.compareAndSet(false, Thread.currentThread() != submitter);
                return this == other;
            }

            @Override
            public int hashCode() {
                askedByThePool.compareAndSet(false, Thread.currentThread() != submitter);
                return 1;
            }
        }
        TestTask blocker = rig.block();
        IntStream.range(0, 5).forEach(i -> submit("", new Colliding(), TaskPriority.values()[2 - i % 3]));

        assertThat(orderAfter(blocker)).hasSize(5);
        assertThat(askedByThePool).isFalse();
    }
}
