package dev.pooled.runtime.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.runtime.annotations.ConfigDocDefault;
import io.smallrye.config.WithDefault;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Generates the tables of {@code docs/configuration.md} from the config classes. {@code -Ddocs.update} writes them. */
class ReferencePageTest {

    private static final Path PAGE = Path.of("../docs/configuration.md");
    private static final String MARK = "<!-- Generated from the config classes by ReferencePageTest. -->\n";
    private static final String HEADER = "| Key | Default | Meaning |\n|---|---|---|\n";

    private final Properties javadoc = new Properties();
    private final Map<String, String> rows = new TreeMap<>();

    @BeforeEach
    void readConfigClasses() throws IOException {
        try (InputStream in = Files.newInputStream(Path.of("target/classes/META-INF/quarkus-javadoc.properties"))) {
            javadoc.load(in);
        }
        collect(PooledBuildConfig.class, "", " Fixed at build time.");
        collect(PooledConfig.class, "", "");
    }

    @Test
    void thePageIsCurrent() throws IOException {
        String page = Files.readString(PAGE).replace("\r\n", "\n");
        String generated = page.substring(0, page.indexOf(MARK)) + MARK
                + "\n## Under `quarkus.pooled.<pool>.`\n\n" + table(true)
                + "\n## Under `quarkus.pooled.`\n\n" + table(false);
        if (Boolean.getBoolean("docs.update")) {
            Files.writeString(PAGE, generated);
        } else {
            assertThat(page).as("Run the tests with -Ddocs.update").isEqualTo(generated);
        }
    }

    private String table(boolean ofPool) {
        return rows.entrySet().stream()
                .filter(row -> row.getKey().startsWith("*.") == ofPool)
                .map(row -> "| `" + row.getKey().replace("*.", "") + "` | " + row.getValue() + " |\n")
                .collect(Collectors.joining("", HEADER, ""));
    }

    private void collect(Class<?> group, String prefix, String note) {
        for (Method method : group.getMethods()) {
            if (method.getName().equals("otherKeys")) {
                continue;
            }
            String key = prefix + method.getName().replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT);
            if (method.getReturnType() == Map.class) {
                collect(
                        (Class<?>) ((java.lang.reflect.ParameterizedType) method.getGenericReturnType())
                                .getActualTypeArguments()[1],
                        "*.",
                        note);
            } else if (method.getReturnType().isInterface()) {
                collect(method.getReturnType(), key + ".", note);
            } else {
                String meaning = javadoc.getProperty(group.getCanonicalName() + "." + method.getName())
                        .strip();
                rows.put(
                        key,
                        defaultOf(method) + " | "
                                + meaning.replaceAll("\\s+", " ").replaceAll("\\{@code ([^}]+)}", "`$1`") + note);
            }
        }
    }

    private static String defaultOf(Method method) {
        ConfigDocDefault described = method.getAnnotation(ConfigDocDefault.class);
        WithDefault literal = method.getAnnotation(WithDefault.class);
        return (described != null ? described.value() : literal != null ? literal.value() : "none")
                .replace("<", "&lt;");
    }
}
