package dev.pooled.deployment;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QuarkusVersionsTest {

    @ParameterizedTest
    @ValueSource(strings = {"3.30.4", "3.31.0", "3.33.2.1", "3.100.0.CR1", "999-SNAPSHOT"})
    void acceptsThoseInTheRange(String version) {
        assertThatCode(() -> QuarkusVersions.requireSupported(version)).doesNotThrowAnyException();
    }

    @ParameterizedTest
    @ValueSource(strings = {"3.8.6", "3.29.4", "3.30.3", "4.0.0.Beta1", "4.0.0"})
    void namesTheRangeToAllOthers(String version) {
        assertThatThrownBy(() -> QuarkusVersions.requireSupported(version)).hasMessageContainingAll("3.30.4", version);
    }

    @Test
    void aFieldThatIsGoneFailsTheBuild() {
        assertThatThrownBy(() -> QuarkusVersions.requireField("java.lang.String", "gone", "int"))
                .hasMessageContainingAll("java.lang.String#gone", "Update quarkus-pooled");
    }
}
