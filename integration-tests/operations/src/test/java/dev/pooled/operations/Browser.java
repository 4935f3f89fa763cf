package dev.pooled.operations;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Headless Chromium, with a way to look into shadow roots. */
final class Browser implements AutoCloseable {

    /** It leaves out Quarkus's own log, which shows the message of any logged exception as HTML. */
    private static final String FIND_ALL = """
            const find = (root) => [...root.querySelectorAll(arguments[0]),
                ...[...root.querySelectorAll('*')].filter((e) => e.shadowRoot && e.localName !== 'qwc-server-log').flatMap((e) => find(e.shadowRoot))];
            return find(document);
            """;

    final ChromeDriver driver;

    Browser() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(onPath("chromium"))
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--window-size=1560,1800",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(onPath("chromedriver"))
                        .build(),
                options);
    }

    private static File onPath(String program) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .map(folder -> new File(folder, program))
                .filter(File::canExecute)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(program + " is not on the PATH"));
    }

    @SuppressWarnings("unchecked")
    List<WebElement> all(String selector) {
        return (List<WebElement>) driver.executeScript(FIND_ALL, selector);
    }

    List<String> texts(String selector) {
        return all(selector).stream()
                .map(element -> element.getDomProperty("textContent").strip().replaceAll("\\s+", " "))
                .toList();
    }

    void type(String field, String text) {
        all(field).get(0).sendKeys(org.openqa.selenium.Keys.chord(org.openqa.selenium.Keys.CONTROL, "a"), text);
    }

    /** Clicks the first such element whose text begins so. The Dev UI's footer would cover one at the bottom of the window. */
    void click(String selector, String text) {
        WebElement found = all(selector).stream()
                .filter(element -> element.getDomProperty("textContent").strip().startsWith(text))
                .findFirst()
                .orElseThrow();
        driver.executeScript("arguments[0].scrollIntoView({block: 'center'})", found);
        found.click();
    }

    String clipboard() {
        driver.setPermission("clipboard-read", "granted");
        return (String) driver.executeAsyncScript("navigator.clipboard.readText().then(arguments[0])");
    }

    void screenshot(String name) throws IOException {
        Files.write(Path.of("target", name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
    }

    @Override
    public void close() {
        driver.quit();
    }
}
