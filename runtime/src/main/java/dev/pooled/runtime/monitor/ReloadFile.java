package dev.pooled.runtime.monitor;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.pooled.runtime.config.PoolNames;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.microprofile.config.Config;

/** The last readable content of {@code reload-file}. */
final class ReloadFile {

    /** A file that is written in place is empty or cut short for a moment, so a change must last this long. */
    private static final long SETTLING_NANOS = MILLISECONDS.toNanos(50);

    private static final Pattern SIZE_KEY =
            Pattern.compile("(?:%[^.]+\\.)?quarkus\\.pooled\\.(.+)\\.(?:core-size|max-size|queue-capacity)");

    private final Path path;
    private final List<String> profiles;
    private final Set<String> pools;
    private String text = "";
    private Config values = new SmallRyeConfigBuilder().build();
    private List<String> strayKeys = List.of();

    ReloadFile(Path path, List<String> profiles, Set<String> pools) {
        this.path = path;
        this.profiles = profiles;
        this.pools = pools;
    }

    Optional<String> get(String key) {
        return values.getOptionalValue(key.replace("\"", ""), String.class);
    }

    /** Reads the file again, and returns what is wrong with it. */
    List<String> refresh() {
        try {
            String current = Files.readString(path);
            if (!current.equals(text)) {
                LockSupport.parkNanos(SETTLING_NANOS);
                if (current.equals(Files.readString(path))) {
                    parse(current);
                }
            }
            return strayKeys;
        } catch (IOException | IllegalArgumentException e) {
            return List.of("The pools keep their limits, because " + path
                    + " could not be read as a properties file in UTF-8: " + e);
        }
    }

    private void parse(String content) throws IOException {
        Properties properties = new Properties();
        // Without quotes, a size here goes before the same one elsewhere, whichever of the two has them.
        properties.load(new StringReader(content.replace("\uFEFF", "").replace("\"", "")));
        values = new SmallRyeConfigBuilder()
                .addDefaultInterceptors()
                .withProfiles(profiles)
                .withSources(new PropertiesConfigSource(properties, path.toString()))
                .build();
        strayKeys = properties.stringPropertyNames().stream()
                .filter(key -> PoolNames.essence(key).contains("quarkuspooled"))
                .sorted()
                .flatMap(key -> complaintAbout(key).stream())
                .toList();
        text = content;
    }

    private Optional<String> complaintAbout(String key) {
        String ignored = key.replaceAll("\\p{Cntrl}", "?") + " in " + path + " has no effect. ";
        Matcher size = SIZE_KEY.matcher(key);
        if (!size.matches()) {
            return Optional.of(
                    ignored
                            + "Only quarkus.pooled.<pool>.core-size, .max-size and .queue-capacity, in lower case, are read from there.");
        }
        return pools.contains(size.group(1))
                ? Optional.empty()
                : Optional.of(ignored + PoolNames.didYouMean(size.group(1), pools));
    }
}
