package dev.pooled.deployment.spring;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Pool;
import dev.pooled.PoolName;
import dev.pooled.Pooled;
import dev.pooled.deployment.Applications;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Typed;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.core.annotation.AliasFor;
import org.springframework.scheduling.annotation.Async;

class InheritanceTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Applications.with("reports.pool=cpu");

    @PoolName("io")
    Pool io;

    @Inject
    Child child;

    @Inject
    Whole whole;

    @Inject
    Sibling sibling;

    @Inject
    Below below;

    @Test
    void anOverrideOrImplementationKeepsThePool() {
        assertThat(child.overridden().join()).startsWith("io-");
        assertThat(child.implemented().join()).startsWith("cpu-");
        assertThat(child.pooled().join()).startsWith("expensive-");
        assertThat(child.abstractAndPooled().join()).startsWith("io-");
        assertThat(child.fromInterface().join()).startsWith("io-");
        assertThat(child.byDefault().join()).startsWith("cpu-");
        assertThat(child.ownWins().join()).startsWith("cpu-");
    }

    @Test
    void aGenericMethodIsDispatchedOnceByEitherSignatureAndItsOverloadIsNot() {
        Parent<String> parent = child;
        long before = io.stats().submitted();

        assertThat(List.of(child.generic("").join(), parent.generic("").join()))
                .allMatch(name -> name.startsWith("io-"));
        assertThat(child.generic(1)).isCompletedWithValue(here());
        assertThat(io.stats().submitted()).isEqualTo(before + 2);
    }

    @Test
    void composedAnnotationsAndPlaceholdersNameThePool() {
        assertThat(child.composed().join()).startsWith("io-");
        assertThat(child.aliased().join()).startsWith("expensive-");
        assertThat(child.configured().join()).startsWith("cpu-");
        assertThat(child.defaulted().join()).startsWith("io-");
    }

    @Test
    void anAsyncClassCoversWhatItInheritsButOnlyForItself() {
        assertThat(whole.inherited(new int[0]).join()).startsWith("io-");
        assertThat(whole.packagePrivate().join()).startsWith("io-");
        assertThat(below.inherited(new int[0]).join()).startsWith("io-");
        assertThat(below.added().join()).startsWith("io-");
        assertThat(whole.plainValue()).isEqualTo(here());
        assertThat(sibling.inherited(new int[0])).isCompletedWithValue(here());
    }

    static String here() {
        return Thread.currentThread().getName();
    }

    static CompletableFuture<String> thread() {
        return completedFuture(here());
    }

    @Async("io")
    @Retention(RetentionPolicy.RUNTIME)
    @interface Background {}

    @Background
    @Retention(RetentionPolicy.RUNTIME)
    @interface Mail {}

    @Async
    @Retention(RetentionPolicy.RUNTIME)
    @interface On {
        @AliasFor(annotation = Async.class, attribute = "value")
        String pool();
    }

    interface Api {
        @Async("io")
        CompletableFuture<String> fromInterface();

        @Async("cpu")
        default CompletableFuture<String> byDefault() {
            return thread();
        }
    }

    abstract static class Parent<T> {
        @Async("io")
        public CompletableFuture<String> overridden() {
            return null;
        }

        @Async("io")
        public CompletableFuture<String> ownWins() {
            return null;
        }

        @Async("cpu")
        public abstract CompletableFuture<String> implemented();

        @Async("io")
        public abstract CompletableFuture<String> generic(T argument);

        @Pooled("expensive")
        public CompletableFuture<String> pooled() {
            return null;
        }

        @Pooled("io")
        abstract CompletableFuture<String> abstractAndPooled();
    }

    @ApplicationScoped
    static class Child extends Parent<String> implements Api {
        @Override
        public CompletableFuture<String> overridden() {
            return thread();
        }

        @Override
        @Async("cpu")
        public CompletableFuture<String> ownWins() {
            return thread();
        }

        @Override
        public CompletableFuture<String> implemented() {
            return thread();
        }

        @Override
        public CompletableFuture<String> generic(String argument) {
            return thread();
        }

        public CompletableFuture<String> generic(Integer overload) {
            return thread();
        }

        @Override
        public CompletableFuture<String> pooled() {
            return thread();
        }

        @Override
        CompletableFuture<String> abstractAndPooled() {
            return thread();
        }

        @Override
        public CompletableFuture<String> fromInterface() {
            return thread();
        }

        @Mail
        public CompletableFuture<String> composed() {
            return thread();
        }

        @On(pool = "expensive")
        public CompletableFuture<String> aliased() {
            return thread();
        }

        @Async("${reports.pool:io}")
        public CompletableFuture<String> configured() {
            return thread();
        }

        @Async("${unset.pool:io}")
        public CompletableFuture<String> defaulted() {
            return thread();
        }
    }

    static class Shared {
        public CompletableFuture<String> inherited(int[] argument) {
            return thread();
        }

        public String plainValue() {
            return here();
        }
    }

    @Singleton
    @Async("io")
    static class Whole extends Shared {
        CompletableFuture<String> packagePrivate() {
            return thread();
        }
    }

    @Singleton
    @Typed(Below.class)
    static class Below extends Whole {
        public CompletableFuture<String> added() {
            return thread();
        }
    }

    @Singleton
    static class Sibling extends Shared {}
}
