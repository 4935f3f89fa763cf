package dev.pooled.runtime.reload;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pooled.PoolLimits;
import dev.pooled.runtime.config.PoolCatalog;
import dev.pooled.runtime.config.PoolProfile;
import dev.pooled.runtime.config.PoolSettings;
import dev.pooled.runtime.engine.Rig;
import dev.pooled.runtime.monitor.LogLines;
import dev.pooled.runtime.pool.ManagedPool;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.spi.ConfigSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LimitsReloaderTest {

    private static final String MAX = "quarkus.pooled.test.max-size";
    private static final PoolLimits AT_START = new PoolLimits(10, 10, 60);

    @RegisterExtension
    final LogLines log = new LogLines();

    @AutoClose
    final Rig rig = new Rig();

    @TempDir
    Path folder;

    private final Map<String, String> centre = new HashMap<>(Map.of(MAX, "10", "THREADS", "4"));
    private boolean centreIsDown;
    private Path file;
    private ManagedPool pool;
    private LimitsReloader reloader;

    @BeforeEach
    void start() throws IOException {
        file = Files.writeString(folder.resolve("pools.properties"), "");
        PoolSettings settings = new PoolSettings(rig.start(10, 10, 60), false, "", Duration.ZERO, null, 0);
        pool = new ManagedPool(settings, rig.engine, null, List.of(), null, false);
        Config config = new SmallRyeConfigBuilder()
                .withProfiles(List.of("base", "prod"))
                .withSources(new Centre())
                .build();
        PoolCatalog catalog = new PoolCatalog(Map.of("test", PoolProfile.COMMON), "test", Set.of(), Set.of(), Set.of());
        reloader = new LimitsReloader(List.of(pool), catalog, config, file, rig.host::now);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                MAX + "=4",
                "quarkus.pooled.\"test\".max-size=4",
                "\uFEFF" + MAX + " = 4 \r\n\r\n",
                "# größer\n" + MAX + ": 4\n",
                MAX + "=${THREADS}",
                MAX + "=${THREADS:5}",
                MAX + "=${UNSET:4}",
                "%prod." + MAX + "=4\n%base." + MAX + "=9",
                MAX + "=9\n%prod." + MAX + "=4"
            })
    void followsAFileEditedInPlace(String content) throws IOException {
        Files.writeString(file, content);

        assertThat(reload()).isEqualTo(new PoolLimits(4, 4, 60));
        assertThat(log.lines)
                .containsExactly("Pool test was resized from core=10, max=10, queue=60 to core=4, max=4, queue=60");
    }

    @Test
    void aKeyThatMovesToAnActiveProfileIsNoTypo() throws IOException {
        Files.writeString(file, MAX + "=9");
        reload();
        Files.writeString(file, "%prod." + MAX + "=4");

        assertThat(reload()).isEqualTo(new PoolLimits(4, 4, 60));
        assertThat(log.lines).noneMatch(line -> line.contains("typo"));
    }

    @Test
    void anUnreadableFileIsLoggedAlsoAfterABadValue() throws IOException {
        Files.writeString(file, MAX + "=9x");
        reload();
        Files.writeString(file, "# größer", StandardCharsets.ISO_8859_1);

        assertThat(reload()).isEqualTo(AT_START);
        assertThat(log.lines).last().asString().contains("UTF-8");
    }

    @Test
    void followsTheSymlinkSwapOfAConfigMap() throws IOException {
        Files.delete(file);
        Files.createSymbolicLink(file, Path.of("..data", "pools.properties"));

        for (int max : List.of(40, 50)) {
            Path version = Files.createDirectory(folder.resolve("..v" + max));
            Files.writeString(version.resolve("pools.properties"), MAX + "=" + max);
            Files.move(
                    Files.createSymbolicLink(folder.resolve("..new"), version),
                    folder.resolve("..data"),
                    StandardCopyOption.ATOMIC_MOVE);

            assertThat(reload()).isEqualTo(new PoolLimits(30, max, 60));
        }
    }

    @Test
    void aResizeStandsUntilTheNextChange() {
        pool.resize(new PoolLimits(1, 2, 3));
        assertThat(reload()).isEqualTo(new PoolLimits(1, 2, 3));

        centre.put(MAX, "5");
        assertThat(reload()).isEqualTo(new PoolLimits(5, 5, 60));
    }

    @Test
    void thePauseAndTheRatesAreLiveToo() throws IOException {
        Files.writeString(file, "quarkus.pooled.test.paused=true\nquarkus.pooled.test.per-key.rate-limit=600/m");
        reload();
        assertThat(rig.engine.isPaused()).isTrue();

        pool.setPaused(false);
        centre.put("quarkus.pooled.test.rate-limit", "1/s");
        reload();
        assertThat(rig.engine.isPaused()).isFalse();
        assertThat(log.lines).last().isEqualTo("Pool test now has rate-limit=1/s and per-key.rate-limit=10/s");
        rig.block(2);
        assertThat(rig.engine.snapshot().queued()).isOne();
    }

    @Test
    void aRemovedKeyReturnsToItsStartUpValue() throws IOException {
        Files.writeString(file, "quarkus.pooled.test.queue-capacity=1");
        centre.put(MAX, "5");
        assertThat(reload()).isEqualTo(new PoolLimits(5, 5, 1));

        Files.writeString(file, "");
        centre.remove(MAX);
        assertThat(reload()).isEqualTo(AT_START);
    }

    @ParameterizedTest
    @ValueSource(strings = {"many", "${UNSET}", "40000"})
    void aBadEditChangesNothingAndIsLoggedOnce(String value) throws IOException {
        Files.writeString(file, MAX + "=" + value + "\nquarkus.pooled.test.queue-capacity=1");
        reload();

        assertThat(reload()).isEqualTo(AT_START);
        assertThat(log.lines).singleElement().asString().contains(MAX, value);
    }

    @Test
    void aMissingFileChangesNothingAndIsLoggedOnce() throws IOException {
        Files.writeString(file, MAX + "=4");
        reload();
        Files.delete(file);
        reload();

        assertThat(reload().maxSize()).isEqualTo(4);
        assertThat(log.lines).hasSize(2).last().asString().contains("NoSuchFileException");
    }

    @Test
    void keysThatHaveNoEffectAreNamed() throws IOException {
        Files.writeString(file, "QUARKUS.POOLED.TEST.MAX-SIZE=1\nquarkus.pooled.tset.max-size=1\nother.key=1");

        assertThat(reload()).isEqualTo(AT_START);
        assertThat(log.lines)
                .satisfiesExactly(
                        line -> assertThat(line).contains("in lower case"),
                        line -> assertThat(line).contains("Did you mean \"test\"?"));
    }

    @Test
    void aCentreThatIsDownIsNotTakenForARemovedKey() {
        centre.put(MAX, "5");
        reload();
        centreIsDown = true;
        reload();

        assertThat(reload().maxSize()).isEqualTo(5);
        assertThat(log.lines).hasSize(2).last().asString().contains("slow or down");
    }

    @Test
    void norIsOneThatIsDownAndAnswersAtOnce() throws IOException {
        centre.putAll(Map.of(MAX, "5", "quarkus.pooled.test.paused", "true"));
        reload();
        centre.clear();
        Files.writeString(file, "quarkus.pooled.test.queue-capacity=1");

        assertThat(reload()).isEqualTo(new PoolLimits(5, 5, 1));
        assertThat(pool.isPaused()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                MAX + "=many",
                "quarkus:\r\n  pooled:\r\n    test:\r\n      paused: true",
                "---\nquarkus.pooled: # pools\n\n  test.paused: true",
                MAX + "=\\u12"
            })
    void aBadFileStopsTheStart(String content) throws IOException {
        Files.writeString(file, content);

        assertThatThrownBy(reloader::start)
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("reload-file cannot be used");
    }

    @Test
    void aFileThatIsNotThereYetDoesNot() throws IOException {
        Files.delete(file);

        reloader.start();

        assertThat(log.lines).singleElement().asString().contains("NoSuchFileException");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"quarkus.pool.test.paused", "qarkus.pooled.test.paused", "pooled.test.paused", "test.paused"})
    void aKeyThatIsNearlyOursIsNamed(String key) throws IOException {
        Files.writeString(file, key + "=true\nquarkus.datasource.jdbc.max-size=1");

        reload();

        assertThat(log.lines).singleElement().asString().contains(key + " in ", "has no effect");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "quarkus.pooled.test.pased=true",
                "quarkus.pooled.tst.paused=true",
                "quarkus.poled.test.pause=true",
                "%prd.quarkus.pooled.test.paused=true",
                "export QUARKUS_POOLED_TEST_PAUSED=true",
                "quarkus: {pooled: {test: {paused: true}}}",
                "{\"quarkus\": {\"pooled\": {\"test\": {\"paused\": true}}}}",
                "pooled:\n  test:\n    paused: true"
            })
    void aTypoIsNotTakenForARemovedKey(String edit) throws IOException {
        Files.writeString(file, "quarkus.pooled.test.paused=true");
        reload();
        log.lines.clear();
        Files.writeString(file, edit);
        reload();
        Files.writeString(file, edit + "\n# A later edit");
        reload();

        assertThat(pool.isPaused()).isTrue();
        assertThat(log.lines).anyMatch(line -> line.contains(file.toString()));

        Files.writeString(file, "");
        reload();
        assertThat(pool.isPaused()).isFalse();
    }

    private PoolLimits reload() {
        reloader.run();
        return rig.engine.snapshot().limits();
    }

    private class Centre implements ConfigSource {

        @Override
        public String getValue(String key) {
            if (centreIsDown) {
                rig.host.advance(SECONDS.toNanos(15));
                return null;
            }
            return centre.get(key);
        }

        @Override
        public Set<String> getPropertyNames() {
            return centre.keySet();
        }

        @Override
        public String getName() {
            return "centre";
        }
    }
}
