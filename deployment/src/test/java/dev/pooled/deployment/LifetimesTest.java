package dev.pooled.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Pooled;
import io.quarkus.arc.Unremovable;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.spi.DeploymentException;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.ws.rs.POST;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LifetimesTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Applications.with("")
            .assertException(failure -> assertThat(failure)
                    .isInstanceOf(DeploymentException.class)
                    .hasMessageContainingAll(
                            "5 problems",
                            "Closing#work could run after the @PreDestroy of its @RequestScoped bean",
                            "Holding#work",
                            "Held#work",
                            "Observing#observe",
                            "Observing#called")
                    .hasMessageNotContaining("Sound"));

    @Test
    void aBeanThatIsDestroyedBeforeItsTaskFailsTheBuild() {
        throw new AssertionError("The build should have failed");
    }

    @RequestScoped
    @Unremovable
    static class Closing {
        @Pooled
        void work() {}

        @Pooled
        @POST
        public CompletionStage<Void> soundAsTheRequestWaits() {
            return null;
        }

        @PreDestroy
        void close() {}
    }

    @RequestScoped
    @Unremovable
    static class Holding {
        @Inject
        Held held;

        @Pooled
        void work() {}
    }

    @Dependent
    static class Held {
        @Pooled
        void work() {}

        @PreDestroy
        void close() {}
    }

    @Dependent
    static class Observing {
        @Pooled
        void observe(@Observes String event) {}

        void relay(@Observes Integer event) {
            called();
        }

        @Pooled
        void called() {}

        @PreDestroy
        void close() {}
    }

    @RequestScoped
    @Unremovable
    static class SoundWithNothingToDestroy {
        @Pooled
        void work() {}
    }

    @Dependent
    static class SoundInsideASingleton {
        @Pooled
        void work() {}

        @PreDestroy
        void close() {}
    }

    @Singleton
    static class SoundSingleton {
        @Inject
        SoundInsideASingleton inside;

        @Pooled
        void observe(@Observes String event) {}

        @PreDestroy
        void close() {}
    }
}
