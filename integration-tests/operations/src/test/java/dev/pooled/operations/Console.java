package dev.pooled.operations;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pooled.Pooled;
import io.quarkus.arc.Arc;
import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.runtime.annotations.QuarkusMain;
import jakarta.enterprise.context.ApplicationScoped;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.concurrent.CompletableFuture;

/** An application that runs a task for each line of its input. The line "hang" makes one that never ends. */
@QuarkusMain
@ApplicationScoped
public class Console implements QuarkusApplication {

    @Override
    public int run(String... arguments) {
        System.out.println("Dev UI beans: "
                + Arc.container().beanManager().getBeans(Object.class).stream()
                        .filter(bean -> bean.getBeanClass().getName().contains(".devui."))
                        .count());
        new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(this::echo);
        return 0;
    }

    @Pooled
    void echo(String line) {
        System.out.println("Ran " + line);
        if (line.equals("hang")) {
            new CompletableFuture<>().join();
        }
    }
}
