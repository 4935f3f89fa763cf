package dev.pooled.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import org.junit.jupiter.api.Test;

/** The test that {@link ContinuousTestingTest} has dev mode run. */
@QuarkusTest
public class KitchenCheck {

    @Inject
    Kitchen kitchen;

    @Test
    void isOpen() {
        assertThat(kitchen.version()).isEqualTo("first");
    }
}
