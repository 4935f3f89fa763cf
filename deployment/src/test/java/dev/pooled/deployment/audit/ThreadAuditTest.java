package dev.pooled.deployment.audit;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.objectweb.asm.ClassReader;

class ThreadAuditTest {

    @Test
    void findsEachWayToMakeThreads() {
        assertThat(audit(Makers.class, Makers.Inner.class))
                .extracting(finding -> finding.place().replaceFirst(".*Makers", "") + " " + finding.construct())
                .containsExactly(
                        "#<clinit> Executors.newCachedThreadPool",
                        "#direct new Thread",
                        "#direct new ThreadPoolExecutor",
                        "#direct new Timer",
                        "#direct CompletableFuture.supplyAsync",
                        "#indirect new ScheduledThreadPoolExecutor",
                        "#indirect new Thread",
                        "#indirect CompletableFuture.runAsync",
                        "$Inner#start new ForkJoinPool");
    }

    @Test
    void reportsASubclassOnceAndNotItsUses() {
        assertThat(audit(Child.class, GrandChild.class))
                .extracting(Finding::construct)
                .containsExactly("extends Thread", "extends Thread");
    }

    @Test
    void givesTheFileTheLineOfTheNewAndTheReplacement() throws IOException {
        Finding finding = audit(Makers.class).get(1);

        List<String> source = Files.readAllLines(Path.of("src/test/java/dev/pooled/deployment/audit", finding.file()));
        assertThat(source.get(finding.line() - 1)).endsWith("new Thread(");
        assertThat(finding.replacement()).contains("@Pooled");
    }

    @Test
    void passesOverMereUses() {
        assertThat(audit(Users.class)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "com.acme, true",
        "com.acme.*, true",
        "com.acme.**, true",
        "com.acme.Boot, true",
        "'com.acme.Boot$1#run ', true",
        "*Boot, true",
        "com.ac, false",
        "com.acme.Boot#run, false"
    })
    void ignoresByPackageClassOrMethod(String pattern, boolean ignored) {
        assertThat(ThreadAuditProcessor.matcherOf(List.of(pattern)).test("com.acme.Boot$1#run"))
                .isEqualTo(ignored);
    }

    private static List<Finding> audit(Class<?>... classes) {
        List<ClassReader> code = new ArrayList<>();
        for (Class<?> type : classes) {
            try {
                code.add(new ClassReader(type.getName()));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return ThreadAudit.of(code);
    }

    static class Makers {
        static final Executor SHARED = Executors.newCachedThreadPool();

        void direct() {
            new Thread(
                            () -> {
                                SHARED.execute(Thread::yield);
                            },
                            String.valueOf(new Object()))
                    .start();
            new ThreadPoolExecutor(1, 1, 1, SECONDS, new SynchronousQueue<>()).shutdown();
            new java.util.Timer().cancel();
            CompletableFuture.supplyAsync(() -> 1);
        }

        List<Object> indirect() {
            Supplier<Executor> inLambda = () -> new ScheduledThreadPoolExecutor(1);
            ThreadFactory byConstructor = Thread::new;
            Consumer<Runnable> byMethod = CompletableFuture::runAsync;
            return List.of(inLambda, byConstructor, byMethod);
        }

        class Inner {
            Executor start() {
                return new java.util.concurrent.ForkJoinPool();
            }
        }
    }

    static class Child extends Thread {}

    static class GrandChild extends Child {
        static Thread create() {
            return new GrandChild();
        }
    }

    static class Users {
        Object use(ExecutorService injected, Thread[] threads) {
            Thread.currentThread().interrupt();
            injected.submit(Executors.callable(Thread::onSpinWait));
            CompletableFuture.runAsync(threads[0]::interrupt, injected);
            return List.of(new ThreadLocal<>(), new Thread[1], new ThreadPoolExecutor.AbortPolicy());
        }
    }
}
