package dev.pooled.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusDevModeTest;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;

/** The pages in Chromium. On Java 21 and later the pool {@code mails} has virtual threads. Screenshots go to {@code target}. */
@EnabledIfSystemProperty(named = "browser", matches = "true")
class DevUiTest {

    private static final String MAIL_THREADS = Runtime.version().feature() >= 21 ? "virtual" : "platform";
    private static final DevApplication KITCHEN = new DevApplication();

    @RegisterExtension
    static final QuarkusDevModeTest APP = KITCHEN.extension("quarkus.pooled.mails.threads=" + MAIL_THREADS);

    @AutoClose
    final Browser browser = new Browser();

    private void open(String pool) {
        browser.driver.get(KITCHEN.url("/q/dev-ui/quarkus-pooled/pools"));
        select(pool);
    }

    private void select(String pool) {
        Waiting.eventually(() -> browser.click("nav button", pool));
        awaitText("main h3", pool);
    }

    private void awaitText(String selector, String... parts) {
        Waiting.eventually(
                () -> assertThat(String.join(" | ", browser.texts(selector))).contains(parts));
    }

    @Test
    void showsWhatFailedAndWhatIsStuck() throws Exception {
        open("orders");
        awaitText("#methods td", "Kitchen#cook(int)", "Kitchen#cook(String)", "Kitchen#bill(), durable");
        awaitText("#totals", "Policy caller-runs");

        for (String load : List.of("/rush?count=30", "/burn", "/mail", "/simmer", "/queue", "/store")) {
            KITCHEN.get(load);
        }

        awaitText("nav button", "6 failed", "35 discarded");
        awaitText("#methods td", "Kitchen#cook(String) | 5 failed | 5", "Kitchen#cook(int) |  | 30");
        awaitText(
                "#failures td",
                "Kitchen#cook(String) | failed | 5",
                "IllegalStateException: <b id=injected>burnt at dev.pooled.operations.Kitchen.cook");
        awaitText(
                "#tasks :is(h4, summary, pre)",
                "queued: 20 of 25",
                "on <b id=injected>",
                "guest=<b id=injected>",
                "CountDownLatch.await");
        awaitText("#keys td", "<b id=injected>table | 25");
        awaitText(".line h4, dd", "failed: 1", "<b id=injected>unpaid");
        assertThat(browser.all("#injected")).isEmpty();
        for (String theme : List.of("dark", "light")) {
            browser.driver.executeAsyncScript(
                    "import('theme-state').then((m) => m.themeState.changeTo(arguments[0])).then(() => requestAnimationFrame(() => requestAnimationFrame(arguments[1])))",
                    theme);
            browser.screenshot("dev-ui-" + theme);
        }

        browser.click("article button", "Retry now");
        awaitText("#methods td", "durable | 2 failed");
        Waiting.eventually(() -> browser.click("article button:enabled", "Delete"));
        browser.driver.switchTo().alert().accept();
        awaitText("p", "No task is stored");

        select("mails");
        awaitText(
                "#totals", "Policy discard, on " + MAIL_THREADS + " threads. 70 submitted, 35 succeeded, 35 discarded");
        awaitText("#failures td", "Kitchen#send(CompletableFuture) | discarded | 35", "DISCARDED: ");
    }

    @Test
    void storedTasksCanBeToldApartFilteredAndChangedTogether() throws Exception {
        KITCHEN.get("/charge?count=26");
        open("cards");
        awaitText("h4", "failed: 20 of 26");
        awaitText(
                "dd",
                "\"card-1\" | {\"card\":\"card-1\",\"amount\":1,",
                "guest=<b id=injected>",
                "Caused by: java.lang.ArithmeticException at dev.pooled.operations.Kitchen.charge");
        assertThat(browser.all("#injected")).isEmpty();
        browser.click("button", "Show more");
        awaitText("h4", "failed: 26");

        WebElement retry = browser.all("article button").get(0);
        browser.driver.executeScript("arguments[0].scrollIntoView({block: 'center'})", retry);
        new Actions(browser.driver).click(retry).click().perform();
        awaitText("#totals", "27 failed");

        APP.modifySourceFile(Kitchen.class, source -> source.replace("\"first\"", "\"second\""));
        KITCHEN.get("/version");
        awaitText("#totals", " 0 submitted");
        awaitText("nav button", "26 stored as failed");

        browser.type("#filter", "CARD-1");
        awaitText("h4", "failed: 13");
        browser.driver.manage().window().setSize(new Dimension(500, 1160));
        assertInSight("article button, .line button, nav [aria-current=true]", 500);
        browser.screenshot("dev-ui-stored");
        browser.click("button", "Delete all 13");
        browser.driver.switchTo().alert().accept();
        awaitText("p", "No stored task contains that");
        awaitText("nav button", "13 stored as failed");
        browser.type("#filter", " ");
        Waiting.eventually(() -> browser.click("button", "Delete all 13"));
        browser.driver.switchTo().alert().accept();
        awaitText("p", "No task is stored");
    }

    @Test
    void showsTheBacklogAndGoesOnWhileTheDatabaseHangs() throws Exception {
        KITCHEN.get("/bake?count=1&days=7");
        open("ovens");
        Waiting.eventually(() -> browser.click("article button", "Run now"));
        assertThat(browser.driver.switchTo().alert().getText()).contains("is not due until");
        browser.driver.switchTo().alert().dismiss();

        KITCHEN.get("/bake?count=7");
        awaitText("nav button", "ovens 2 of 2 active, 5 waiting");
        awaitText("#totals", "2 submitted", "Stored and due: 5");

        KITCHEN.get("/freeze?on=1");
        try {
            awaitText("p[role=alert]", "The database does not answer");
            browser.click("#pause", "Pause");
            awaitText("main h3", "ovens, paused");
        } finally {
            KITCHEN.get("/freeze?on=0");
        }
        Waiting.eventually(() -> assertThat(browser.all("p[role=alert]")).isEmpty());
    }

    private void assertInSight(String selector, int width) {
        Waiting.eventually(() -> assertThat(browser.all(selector))
                .isNotEmpty()
                .allSatisfy(element -> assertThat(
                                element.getRect().getX() + element.getRect().getWidth())
                        .isBetween(0, width)));
    }

    @Test
    void resizesPausesAndGivesAdviceToCopy() throws Exception {
        KITCHEN.get("/mail");

        open("orders");

        browser.type("#maxSize", "1.5\n");
        awaitText("p[role=alert]", "Max must be a whole number from 1 to 32767", "still has core 4, max 8");
        browser.type("#maxSize", "2\n");
        awaitText("p[role=alert]", "Core must be a whole number from 0 to 2");
        browser.type("#maxSize", "4C");
        awaitText("p[role=status]", "Not applied yet");
        browser.type("#maxSize", "4C\n");
        awaitText(
                "p[role=status]",
                "Resized to core 4, max " + 4 * Runtime.getRuntime().availableProcessors() + " and queue 60");

        browser.click("#pause", "Pause");
        KITCHEN.get("/rush?count=3");
        awaitText("nav button", "paused, 0 of", "3 waiting");
        awaitText("main h3", "orders, paused");
        browser.click("#pause", "Resume");
        awaitText("#totals", "3 succeeded");

        select("mails");
        awaitText("#advice", "70 tasks arrived, of which 35 were turned away");
        browser.click("#copy", "Copy");
        awaitText("p[role=status]", "Copied");
        assertThat(browser.clipboard()).isEqualTo(browser.all("#advice").get(0).getDomProperty("textContent"));
        browser.click("#take", "Take the advice");
        Waiting.eventually(() ->
                assertThat(browser.texts("nav button")).anyMatch(tab -> tab.matches("mails 0 of \\d\\d active.*")));
    }

    @Test
    void chartsKeepTheirPastAndFitANarrowWindow() throws Exception {
        KITCHEN.get("/rush?count=1");
        open("orders");
        Waiting.eventually(() -> assertThat(meanRuns()).matches(".*_x_{3,}"));
        KITCHEN.get("/rush?count=1");
        KITCHEN.get("/mail");
        Waiting.eventually(() -> assertThat(meanRuns()).matches(".*_x_{3,}x_+"));

        browser.driver.manage().window().setSize(new Dimension(500, 1160));
        browser.driver.navigate().refresh();

        awaitText("main h3", "orders");
        assertThat(meanRuns()).matches(".*_x_{3,}x_+");
        assertThat(browser.all("canvas")).hasSize(5);
        assertInSight("canvas, #resize, #copy, #pause, nav [aria-current=true]", 500);
        browser.screenshot("dev-ui-narrow");
    }

    /** The line as it is drawn: {@code x} for a point, and {@code _} for a second with none. */
    private String meanRuns() {
        return (String)
                browser.driver.executeScript("""
        const line = echarts.getInstanceByDom(arguments[0].renderRoot.querySelector('div')).getOption().series[1];
        return line.showSymbol && !line.connectNulls ? line.data.map(([, value]) => (value === null ? '_' : 'x')).join('') : '';
        """, browser.all("pooled-chart").get(3));
    }

    @Test
    void saysWhenTheApplicationIsDownAndGoesOnAfterwards() throws Exception {
        KITCHEN.get("/burn");
        open("orders");
        awaitText("#totals", "5 failed");

        APP.modifySourceFile(
                Kitchen.class,
                source -> source.replace("// A test breaks", "throw new IllegalStateException(); // A test breaks"));
        KITCHEN.get("/version");
        awaitText("#notice", "down or reloading");
        // The Dev UI's own requests make Quarkus try the start again, and the page is live for a moment of that.
        Waiting.eventually(() -> {
            browser.type("#maxSize", "12\n");
            assertThat(browser.texts("p[role=alert]")).anyMatch(alert -> alert.contains("nothing was changed"));
        });
        browser.screenshot("dev-ui-down");

        APP.modifySourceFile(
                Kitchen.class,
                source -> source.replace("throw new IllegalStateException(); //", "//")
                        .replace("simmerForever", "stew"));
        KITCHEN.get("/version");
        awaitText("#methods td", "Kitchen#stew()");
        awaitText("#totals", " 0 submitted");
        assertThat(browser.all("[role=alert]:is(p)")).isEmpty();
    }

    @Test
    void theAuditFollowsAReload() throws Exception {
        browser.driver.get(KITCHEN.url("/q/dev-ui/quarkus-pooled/thread-audit"));
        awaitText("td", "new Thread", "Kitchen#unmanaged");
        browser.screenshot("dev-ui-audit");

        APP.modifySourceFile(Kitchen.class, source -> source.replace("unmanaged", "renamed"));
        KITCHEN.get("/version");
        awaitText("td", "Kitchen#renamed");

        APP.modifyResourceFile("application.properties", settings -> settings + "\nquarkus.pooled.audit=off");
        KITCHEN.get("/version");
        awaitText("p", "The audit is off");
    }
}
