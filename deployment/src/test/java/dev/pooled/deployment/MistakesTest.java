package dev.pooled.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pooled.Pool;
import dev.pooled.PoolKey;
import dev.pooled.PoolName;
import dev.pooled.Pooled;
import io.quarkus.scheduler.Scheduled;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.common.annotation.RunOnVirtualThread;
import jakarta.annotation.PostConstruct;
import jakarta.enterprise.inject.spi.DeploymentException;
import jakarta.inject.Singleton;
import jakarta.transaction.Transactional;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotNull;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.FormParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.QueryParam;
import java.io.File;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.eclipse.microprofile.faulttolerance.Asynchronous;
import org.eclipse.microprofile.faulttolerance.Retry;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.jboss.resteasy.reactive.multipart.FileUpload;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MistakesTest {

    private static final List<String> EXPECTED = List.of(
            "@Pooled(\"expensve\") on Wrong#typo names no pool. Did you mean \"expensive\"? To declare a new pool, set quarkus.pooled.expensve.max-size",
            "@PoolName(\"comon\") on Wrong#pool names no pool. Did you mean \"common\"?",
            "quarkus.pooled.default-pool=ios names no pool. Did you mean \"io\"?",
            "Wrong#text cannot return String",
            "Wrong#hidden has no effect, because the method is private",
            "Contract#declared has no effect on an interface",
            "Wrong#twice conflicts with @Asynchronous",
            "Wrong#virtual conflicts with @RunOnVirtualThread",
            "Joining#inherits conflicts with @Transactional(MANDATORY)",
            "Wrong#waits cannot have afterCommit",
            "Wrong#consume would have each @Incoming message acknowledged",
            "Wrong#tick would make @Scheduled(concurrentExecution = SKIP) skip nothing",
            "Wrong#post would answer 204",
            "Wrong#postInherited would answer 204",
            "Wrong#answer would answer with the Future itself",
            "Wrong#body would find its upload gone",
            "Wrong#form would find its upload gone",
            "Wrong#handOn would find its upload gone",
            "Wrong#negative has attempts = -1",
            "Wrong#retriedTwice has both attempts and @Retry",
            "Wrong#twoKeys has more than one @PoolKey",
            "Wrong#arrayKey has a @PoolKey on an array",
            "@PoolKey on Wrong#notPooled has no effect",
            "Wrong#init cannot apply to a producer, initializer or life-cycle method",
            "@Pooled on the annotation Background is not supported",
            "The pool names \"bulk-mail\" and \"bulkMail\" differ only in case or punctuation",
            "quarkus.pooled.bulk-mail.profile=fast is not valid. Allowed: common, expensive, io, cpu",
            "MistakesTest$Wrong#spawn: new Thread");

    @RegisterExtension
    static final QuarkusUnitTest APP = Applications.with("""
                    quarkus.pooled.default-pool=ios
                    quarkus.pooled.bulk-mail.profile=fast
                    quarkus.pooled.bulkMail.max-size=2
                    quarkus.pooled.audit=fail
                    quarkus.pooled.audit-ignore=dev.pooled.deployment.MistakesTest$Sound#*
                    """)
            .assertException(failure -> assertThat(failure)
                    .isInstanceOf(DeploymentException.class)
                    .hasMessageContainingAll(EXPECTED.toArray(String[]::new))
                    .hasMessageContaining(EXPECTED.size() + " problems")
                    .hasMessageNotContaining("Sound"));

    @Test
    void failTheBuildTogetherAndSoundCodeIsNotBlamed() {
        throw new AssertionError("The build should have failed");
    }

    interface Contract {
        @Pooled
        void declared();
    }

    interface Api {
        @POST
        void postInherited(@Valid Object order);
    }

    static class Form {
        @FormParam("photo")
        File photo;
    }

    @Pooled
    @interface Background {}

    @Singleton
    static class Wrong implements Api {

        @PoolName("comon")
        Pool pool;

        @Pooled("expensve")
        void typo() {}

        @Pooled
        String text() {
            return "";
        }

        @Pooled
        private void hidden() {}

        @Pooled
        @Asynchronous
        void twice() {}

        @Pooled
        @RunOnVirtualThread
        void virtual() {}

        @Pooled(afterCommit = true)
        Future<String> waits() {
            return null;
        }

        @Pooled
        @Incoming("orders")
        void consume(String order) {}

        @Pooled
        @Scheduled(every = "1h")
        @Scheduled(every = "1s", concurrentExecution = Scheduled.ConcurrentExecution.SKIP)
        void tick() {}

        @Pooled
        @POST
        public void post(@NotNull String order) {}

        @Pooled
        @Override
        public void postInherited(Object order) {}

        @Pooled
        @PostConstruct
        void init() {}

        @Pooled
        @POST
        public Future<String> answer() {
            return null;
        }

        @Pooled
        @POST
        public void body(File upload) {}

        @Pooled
        @POST
        public void form(@BeanParam Form form) {}

        @Pooled
        void handOn(List<FileUpload> uploads) {}

        @Pooled(attempts = -1)
        void negative() {}

        @Pooled(attempts = 2)
        @Retry
        void retriedTwice() {}

        @Pooled
        void twoKeys(@PoolKey String one, @PoolKey String other) {}

        @Pooled
        void arrayKey(@PoolKey byte[] key) {}

        void notPooled(@PoolKey String key) {}

        void spawn() {
            new Thread().start();
        }
    }

    @Singleton
    @Transactional(Transactional.TxType.MANDATORY)
    static class Joining {
        @Pooled
        void inherits() {}
    }

    @Singleton
    @Pooled("cpu")
    @Transactional(Transactional.TxType.MANDATORY)
    static class SoundTransactions {
        @Transactional
        public void overrides() {}

        String helper() {
            return "";
        }
    }

    @Singleton
    @RunOnVirtualThread
    static class Sound implements Supplier<CompletionStage<String>> {

        @Pooled
        @Override
        public CompletionStage<String> get() {
            return null;
        }

        @Pooled
        @Incoming("orders")
        CompletionStage<Void> consume(String order) {
            return null;
        }

        @Pooled
        @Scheduled(every = "1s")
        void overlaps() {}

        @Pooled
        @Scheduled(every = "1s", concurrentExecution = Scheduled.ConcurrentExecution.SKIP)
        CompletionStage<Void> skips() {
            return null;
        }

        @Pooled
        @POST
        public void unvalidated(@QueryParam("order") String order) {}

        @Pooled
        @POST
        public CompletionStage<Void> validated(@NotNull String order) {
            return null;
        }

        @Pooled
        @POST
        public CompletionStage<Void> awaitedUpload(File upload) {
            return null;
        }

        @Pooled
        @POST
        public void pathInQuery(@QueryParam("path") File path) {}

        @Pooled
        void ownFile(File file) {}

        @Pooled(afterCommit = true)
        void notRest(@NotNull String order) {
            new Thread().start();
        }
    }
}
