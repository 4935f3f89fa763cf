package dev.pooled.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusDevModeTest;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.stream.Stream;
import org.apache.curator.test.InstanceSpec;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;

class DevModeTest {

    private static final int PORT = InstanceSpec.getRandomPort();

    @RegisterExtension
    static final QuarkusDevModeTest APP = new QuarkusDevModeTest()
            .withApplicationRoot(jar -> jar.addClass(Kitchen.class)
                    .addAsResource(new StringAsset("""
                    quarkus.http.host=127.0.0.1
                    quarkus.http.port=%d
                    quarkus.log.category."dev.pooled.runtime.report".level=OFF
                    quarkus.pooled.orders.core-size=4
                    quarkus.pooled.orders.max-size=8
                    quarkus.pooled.orders.queue-capacity=20
                    quarkus.pooled.orders.rejection-policy=discard
                    quarkus.pooled.orders.shutdown.timeout=1h
                    """.formatted(DevModeTest.PORT)), "application.properties"));

    private final HttpClient http = HttpClient.newHttpClient();

    private final URI root = URI.create("http://127.0.0.1:" + PORT);

    private String get(String path) throws IOException, InterruptedException {
        return http.send(HttpRequest.newBuilder(root.resolve(path)).build(), HttpResponse.BodyHandlers.ofString())
                .body();
    }

    /** The task never ends and the pool would wait an hour, so the reload goes through only if dev mode cuts that short. */
    @Test
    void aReloadLeavesNoThreadAndNoClassLoaderBehind() throws Exception {
        reloadTo("second");
        get("/simmer");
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
        String old = get("/version");
        APP.modifySourceFile(Kitchen.class, source -> source.replace('"' + old + '"', '"' + version + '"'));
        assertThat(get("/version")).isEqualTo(version);
    }

    @Test
    @EnabledIfSystemProperty(named = "browser", matches = "true")
    void theDevUiShowsAndResizesAPool() throws Exception {
        get("/simmer");
        try (Browser browser = new Browser()) {
            browser.driver.get(root.resolve("/q/dev-ui/quarkus-pooled/pools").toString());
            Waiting.eventually(() -> {
                get("/rush");
                assertThat(browser.texts("summary"))
                        .anyMatch(task -> task.matches("Kitchen#simmerForever for \\d\\d.* on <b id=injected>.*"));
                assertThat(browser.texts("pre")).anyMatch(advice -> advice.contains("quarkus.pooled.orders.max-size="));
            });
            assertThat(browser.all("#injected")).isEmpty();
            assertThat(browser.all("canvas")).hasSize(5);
            assertThat(browser.texts("pre")).anyMatch(stack -> stack.contains("CountDownLatch.await"));
            assertThat(browser.texts("td")).contains("Kitchen#cook");
            for (String theme : List.of("dark", "light")) {
                browser.driver.executeAsyncScript(
                        "import('theme-state').then((m) => m.themeState.changeTo(arguments[0])).then(() => requestAnimationFrame(() => requestAnimationFrame(arguments[1])))",
                        theme);
                browser.screenshot("dev-ui-" + theme);
            }

            browser.type("#maxSize", "2");
            browser.all("#resize").get(0).click();
            Waiting.eventually(() -> assertThat(browser.texts("p[role=alert]"))
                    .containsExactly("coreSize is 4 but must be from 0 to 2"));
            browser.type("#maxSize", "12");
            browser.all("#resize").get(0).click();
            Waiting.eventually(() ->
                    assertThat(browser.texts("nav button")).anyMatch(tab -> tab.matches("orders \\d+ of 12 active.*")));

            browser.driver.get(
                    root.resolve("/q/dev-ui/quarkus-pooled/thread-audit").toString());
            Waiting.eventually(() -> assertThat(browser.texts("vaadin-grid-cell-content"))
                    .contains("new Thread", Kitchen.class.getName() + "#unmanaged"));
            browser.screenshot("dev-ui-audit");
        }
    }
}
