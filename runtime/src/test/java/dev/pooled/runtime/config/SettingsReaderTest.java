package dev.pooled.runtime.config;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pooled.PoolLimits;
import dev.pooled.RejectionPolicy;
import dev.pooled.runtime.config.PoolSettings.Thresholds;
import dev.pooled.runtime.scheduler.EngineSettings;
import dev.pooled.runtime.scheduler.Scheduling;
import io.smallrye.config.ConfigValidationException;
import io.smallrye.config.EnvConfigSource;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfig;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsReaderTest {

    private static final int C = Runtime.getRuntime().availableProcessors();
    private static final PoolCatalog CATALOG = new PoolCatalog(
            Map.of(
                    "common",
                    PoolProfile.COMMON,
                    "expensive",
                    PoolProfile.EXPENSIVE,
                    "io",
                    PoolProfile.IO,
                    "cpu",
                    PoolProfile.CPU,
                    "bulk-mail",
                    PoolProfile.COMMON),
            "common",
            Set.of(),
            Set.of("bulk-mail"),
            Set.of("cpu"));

    private final Map<String, String> properties = new HashMap<>();
    private final Map<String, String> environment = new HashMap<>();

    static Stream<Arguments> profiles() {
        return Stream.of(
                Arguments.of("common", 30, 100, 60),
                Arguments.of("expensive", 20, 100, 0),
                Arguments.of("io", 4 * C, 8 * C, 200),
                Arguments.of("cpu", C + 1, C + 1, 50));
    }

    @ParameterizedTest
    @MethodSource
    void profiles(String name, int core, int max, int queue) {
        EngineSettings engine = new EngineSettings(
                name,
                new PoolLimits(core, max, queue),
                RejectionPolicy.CALLER_RUNS,
                false,
                false,
                SECONDS.toNanos(60),
                false,
                0,
                0,
                50_000,
                new Scheduling(1, null, Scheduling.Rates.NONE, false, SECONDS.toNanos(1), SECONDS.toNanos(3600)));

        assertThat(pool(name))
                .isEqualTo(new PoolSettings(
                        engine,
                        false,
                        name + "-task-worker-",
                        Duration.ofSeconds(25),
                        new Thresholds(0.8, 0.5, Duration.ofMinutes(5)),
                        0));
    }

    @ParameterizedTest
    @CsvSource({"max-size, 10, 10, 10", "core-size, 200, 200, 200", "max-size, ' ', 30, 100", "keep-alive, '', 30, 100"
    })
    void aSizeThatIsSetBeatsAnInheritedOne(String key, String value, int core, int max) {
        set("common." + key, value);
        assertThat(pool("common").engine().limits()).isEqualTo(new PoolLimits(core, max, 60));
    }

    @Test
    void aSizeCanBeAMultipleOfTheProcessors() {
        set("common.core-size", "0.5 c ");
        set("common.max-size", "4C");
        assertThat(pool("common").engine().limits()).isEqualTo(new PoolLimits((C + 1) / 2, 4 * C, 60));
    }

    @ParameterizedTest
    @ValueSource(strings = {"common.max-size", "common.thread-name-prefix", "common.keep-alive", "reload-file"})
    void aVariableThatIsNotSetStopsStartUp(String key) {
        set(key, "${MAIL_THREADS}");
        assertThatThrownBy(this::read)
                .hasMessageContaining(key + "=${MAIL_THREADS} refers to a variable that is not set");
    }

    @ParameterizedTest
    @CsvSource({
        "20/s, 50",
        "20/S, 50",
        "'20 / s ', 50",
        "600/m, 100",
        "600/min, 100",
        "100/h, 36000",
        "0.5/second, 2000",
        "1000/d, 86400",
        "5 / 3S, 600",
        "none, 0"
    })
    void ratesAreReadAsMeant(String rate, long millisApart) {
        set("io.rate-limit", rate);
        environment.put("QUARKUS_POOLED_BULK_MAIL_PER_KEY_RATE_LIMIT", rate);

        assertThat(pool("io").engine().scheduling().rates())
                .isEqualTo(new Scheduling.Rates(MILLISECONDS.toNanos(millisApart), 0));
        assertThat(pool("bulk-mail").engine().scheduling().rates())
                .isEqualTo(new Scheduling.Rates(0, MILLISECONDS.toNanos(millisApart)));
        assertThat(warnings()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"20", "0/s", "fast", "-1/s", "20/ms", "5/0s", "0/0s", "/s"})
    void aBadRateNamesTheForms(String rate) {
        set("io.rate-limit", rate);

        assertThatThrownBy(this::read)
                .hasMessageContainingAll("quarkus.pooled.io.rate-limit", "20/s, 600/m, 100/h, 1000/d or 5/3s");
    }

    @Test
    void keyedMethodsOnAPoolWithNoQueueAreWarnedOf() {
        set("bulk-mail.queue-capacity", "0");

        assertThat(warnings())
                .singleElement()
                .asString()
                .contains("@PoolKey", "quarkus.pooled.bulk-mail.queue-capacity");
    }

    @Test
    void theSourceDecidesBetweenTwoSpellings() {
        set("io.max-size", "9");
        environment.put("QUARKUS_POOLED__IO__MAX_SIZE", "3");
        set("\"cpu\".max-size", "9");
        environment.put("QUARKUS_POOLED_CPU_MAX_SIZE", "4");
        properties.put("spring.task.execution.pool.max-size", "9");
        environment.put("SPRING_TASK_EXECUTION_POOL_MAXSIZE", "7");

        assertThat(Stream.of("io", "cpu", "common")
                        .map(name -> pool(name).engine().limits().maxSize()))
                .containsExactly(3, 4, 7);
        assertThat(warnings()).isEmpty();
    }

    @Test
    void springsConcurrencyLimitHoldsCallersBack() {
        properties.put("spring.threads.virtual.enabled", "true");
        properties.put("spring.task.execution.simple.concurrency-limit", "5");
        properties.put("spring.task.execution.pool.core-size", "8");
        properties.put("spring.task.execution.mode", "force");

        EngineSettings engine = pool("common").engine();
        assertThat(engine.limits().maxSize()).isEqualTo(5);
        assertThat(engine.policy()).isEqualTo(RejectionPolicy.BLOCK);
        assertThat(engine.threadPerTask()).isEqualTo(Runtime.version().feature() >= 21);
        assertThat(warnings())
                .filteredOn(warning -> warning.contains("has no effect"))
                .map(warning -> warning.split(" ")[0])
                .containsExactlyInAnyOrder("spring.task.execution.pool.core-size", "spring.task.execution.mode");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "discard-oldest",
                "DISCARD_OLDEST",
                "DiscardOldestPolicy",
                "Discard-Oldest \t",
                "discard-oldest\r"
            })
    void policiesAreReadAsPeopleTypeThem(String value) {
        set("common.rejection-policy", value);
        assertThat(pool("common").engine().policy()).isEqualTo(RejectionPolicy.DISCARD_OLDEST);
    }

    @ParameterizedTest
    @ValueSource(strings = {"120", "120s", "PT2M", "2m ", "120000ms"})
    void durationsFollowQuarkus(String value) {
        set("common.shutdown.timeout", value);
        assertThat(pool("common").drainTimeout()).isEqualTo(Duration.ofMinutes(2));
    }

    @ParameterizedTest
    @ValueSource(strings = {"off", "None", "false"})
    void offIsReadAlsoAsYamlPassesItOn(String value) {
        set("status-log-interval", value);
        set("common.run-timeout", value);

        assertThat(read().statusLogInterval()).isZero();
        assertThat(pool("common").engine().runTimeout()).isZero();
    }

    @Test
    void anEnvironmentVariableReachesAPoolWithADash() {
        environment.put("QUARKUS_POOLED_BULK_MAIL_MAX_SIZE", "7");

        assertThat(pool("bulk-mail").engine().limits().maxSize()).isEqualTo(7);
        assertThat(warnings()).isEmpty();
    }

    @Test
    void allBadValuesAreListedAtOnce() {
        set("common.core-size", "20");
        set("common.max-size", "10");
        set("io.max-size", "32768");
        set("io.queue-capacity", "99999999999999999999");
        set("io.prestart", "ture");
        set("cpu.keep-alive", "soon");
        set("cpu.run-timeout", "0");
        set("cpu.rejection-policy", "retry");
        set("cpu.alert.utilization", "80");
        set("expensive.rejection-policy", "custom");
        set("monitor-interval", "-1s");

        assertThatThrownBy(this::read)
                .isInstanceOf(ConfigValidationException.class)
                .hasMessageContainingAll(
                        "quarkus.pooled.common.core-size=20 is above quarkus.pooled.common.max-size=10",
                        "io.max-size=32768 is above 32767",
                        "io.queue-capacity with the config value \"99999999999999999999\"",
                        "io.prestart",
                        "Allowed: true, false",
                        "cpu.keep-alive",
                        "cpu.run-timeout",
                        "Allowed: none",
                        "cpu.rejection-policy",
                        "Allowed: caller-runs, abort, discard, discard-oldest, block, custom",
                        "cpu.alert.utilization",
                        "expensive.rejection-policy=custom needs a RejectionHandler",
                        "monitor-interval");
    }

    @Test
    @EnabledForJreRange(maxVersion = 20)
    void virtualThreadsNeedANewerJava() {
        set("io.threads", "virtual");
        assertThatThrownBy(this::read).hasMessageContainingAll("quarkus.pooled.io.threads", "Java 21");
    }

    @Test
    void springKeysSetTheDefaultPoolKeyByKey() {
        properties.put("spring.task.execution.pool.coreSize", "2");
        properties.put("spring.task.execution.pool.max-size", "4");
        properties.put("spring.task.execution.pool.keep-alive", "1500");
        environment.put("SPRING_TASK_EXECUTION_THREAD_NAME_PREFIX", "task-");
        set("common.max-size", "6");

        assertThat(pool("common").engine().limits()).isEqualTo(new PoolLimits(2, 6, 60));
        assertThat(pool("common").engine().keepAlive()).isEqualTo(MILLISECONDS.toNanos(1500));
        assertThat(pool("common").threadNamePrefix()).isEqualTo("task-");
        assertThat(pool("bulk-mail").engine().limits().coreSize()).isEqualTo(30);
    }

    @Test
    void springsUnboundedQueueIsRefused() {
        properties.put("spring.task.execution.pool.queue-capacity", "2147483647");
        assertThatThrownBy(this::read)
                .hasMessageContainingAll("spring.task.execution.pool.queue-capacity", "2147483647", "10000000");
    }

    @Test
    void warningsNameTheFix() {
        set("expensve.max-size", "5");
        set("io.queue-capacity", "1001");
        environment.put("QUARKUS_POOLED_BULK_MALE_CORE_SIZE", "1");
        environment.put("QUARKUS_POOLED_JMS_MAX_CONNECTIONS", "8");

        assertThat(warnings())
                .satisfiesExactly(
                        warning -> assertThat(warning)
                                .contains("quarkus.pooled.expensve.max-size", "Did you mean \"expensive\"?"),
                        warning -> assertThat(warning)
                                .contains("QUARKUS_POOLED_BULK_MALE_CORE_SIZE", "Did you mean \"bulk-mail\"?"),
                        warning -> assertThat(warning).contains("quarkus.pooled.io.growth=threads-first"));
    }

    private void set(String key, String value) {
        properties.put("quarkus.pooled." + key, value);
    }

    private SmallRyeConfig config() {
        return new PooledConfigBuilder()
                .configBuilder(new SmallRyeConfigBuilder())
                .addDefaultInterceptors()
                .withMapping(PooledConfig.class)
                .withValidateUnknown(false)
                .withDefaultValues(Keys.declaring(CATALOG.names()))
                .withDefaultValue(KeyRules.lacksHandlerKey("expensive"), "true")
                .withSources(
                        new PropertiesConfigSource(properties, "properties", 250),
                        new EnvConfigSource(environment, 300))
                .build();
    }

    private Settings read() {
        return SettingsReader.read(config(), CATALOG, pool -> false);
    }

    private List<String> warnings() {
        return SettingsReader.warnings(config(), CATALOG, read());
    }

    private PoolSettings pool(String name) {
        return read().pools().stream()
                .filter(pool -> pool.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void aRetryDelayMayExceedTheMaximumOnlyIfThatIsNotSet() {
        set("io.retry.delay", "2h");
        assertThat(pool("io").engine().scheduling().retryMaxDelay()).isEqualTo(HOURS.toNanos(2));

        set("io.retry.max-delay", "1h");
        assertThat(pool("io").engine().scheduling().retryMaxDelay()).isEqualTo(HOURS.toNanos(1));
    }

    @Test
    void aRateForEachKeyIsRefusedOnAPoolWithDurableKeys() {
        set("cpu.per-key.rate-limit", "5/s");

        assertThatThrownBy(this::read)
                .hasMessageContainingAll("cpu.per-key.rate-limit cannot apply", "cpu.shared-rate-limit");
    }
}
