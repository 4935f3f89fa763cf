package dev.pooled.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.DurableTasks;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

@QuarkusTest
class RemindersTest {

    @Inject
    Reminders reminders;

    @Inject
    DurableTasks tasks;

    @AfterEach
    void deleteStoredTasks() {
        tasks.query().delete();
    }

    @Test
    void checkingOutCancelsTheReminder() {
        UUID cart = UUID.randomUUID();
        reminders.remind(cart, Duration.ofDays(1));
        assertThat(tasks.query().method("remind").list(1).get(0).arguments()).contains(cart.toString());

        reminders.checkOut(cart);

        assertThat(tasks.query().key(cart).count()).isZero();
    }
}
