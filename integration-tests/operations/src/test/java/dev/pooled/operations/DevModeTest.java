package dev.pooled.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusDevModeTest;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DevModeTest {

    private static final DevApplication KITCHEN = new DevApplication();

    @RegisterExtension
    static final QuarkusDevModeTest APP = KITCHEN.extension("");

    @Test
    void theEndpointIsOffByDefault() throws Exception {
        assertThat(KITCHEN.get("/q/pooled")).contains("404").doesNotContain("queueCapacity");
    }

    @Test
    void aReloadLeavesNoThreadAndNoClassLoaderBehind() throws Exception {
        reloadTo("second");
        KITCHEN.get("/simmer");
        List<WeakReference<Object>> leftovers = poolThreadsAndTheirLoader();

        reloadTo("third");
        reloadTo("fourth");

        assertThat(leftovers).hasSize(6);
        Waiting.eventually(() -> {
            System.gc();
            assertThat(leftovers)
                    .allSatisfy(leftover -> assertThat(leftover.get()).isNull());
        });
    }

    private static List<WeakReference<Object>> poolThreadsAndTheirLoader() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().matches(".*orders-task-worker.*|pooled-(timer|monitor)"))
                .flatMap(thread -> Stream.of(thread, thread.getContextClassLoader()))
                .map(WeakReference<Object>::new)
                .toList();
    }

    private void reloadTo(String version) throws IOException, InterruptedException {
        String old = KITCHEN.get("/version");
        APP.modifySourceFile(Kitchen.class, source -> source.replace('"' + old + '"', '"' + version + '"'));
        assertThat(KITCHEN.get("/version")).isEqualTo(version);
    }
}
