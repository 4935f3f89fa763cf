package dev.pooled.durable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.PoolName;
import dev.pooled.Pooled;
import dev.pooled.TaskDecorator;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Singleton;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class BeanMistakesTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = new QuarkusUnitTest()
            .withApplicationRoot(jar -> jar.addClasses(Base.class, Child.class, Everywhere.class, Elsewhere.class)
                    .addAsResource(new StringAsset(Database.SETTINGS), "application.properties"))
            .assertException(failure -> assertThat(failure)
                    .hasMessageContainingAll(
                            "has 3 problems",
                            "#shared is durable and belongs to 2 beans",
                            "Child#send, and so has",
                            "The TaskDecorator Everywhere covers the pool \"common\""));

    @ApplicationScoped
    static class Base {

        @Pooled(durable = true)
        void shared() {}
    }

    @ApplicationScoped
    static class Child extends Base {

        @Pooled(durable = true)
        void send() {}

        @Pooled(durable = true)
        void send(String text) {}
    }

    @Singleton
    static class Everywhere implements TaskDecorator {

        @Override
        public Runnable decorate(Runnable task) {
            return task;
        }
    }

    @Singleton
    @PoolName("io")
    static class Elsewhere extends Everywhere {}

    @Test
    void allAreListed() {
        throw new AssertionError("The build should have failed");
    }
}
