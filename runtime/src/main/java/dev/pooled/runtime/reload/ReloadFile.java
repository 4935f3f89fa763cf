package dev.pooled.runtime.reload;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.pooled.runtime.base.Texts;
import dev.pooled.runtime.config.Keys;
import dev.pooled.runtime.config.PoolNames;
import io.smallrye.config.PropertiesConfigSource;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import org.eclipse.microprofile.config.spi.ConfigSource;

/** The last readable content of {@code reload-file}. */
final class ReloadFile {

    /** A file that is written in place is empty or cut short for a moment, so a change must last this long. */
    private static final long SETTLING_NANOS = MILLISECONDS.toNanos(50);

    private final Path path;

    private final Set<String> pools;
    private String text = "";
    private Map<String, String> values = Map.of();
    private List<String> strayKeys = List.of();

    ReloadFile(Path path, Set<String> pools) {
        this.path = path;

        this.pools = pools;
    }

    ConfigSource source() {
        return new PropertiesConfigSource(values, path.toString(), Integer.MAX_VALUE);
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
        properties.load(new StringReader(content.replace("\uFEFF", "")));
        Map<String, String> usable = new HashMap<>();
        List<String> complaints = new ArrayList<>();
        for (String key : new TreeSet<>(properties.stringPropertyNames())) {
            Optional<String> complaint =
                    PoolNames.essence(key).contains("quarkuspooled") ? complaintAbout(key) : Optional.empty();
            String value = properties.getProperty(key).replace("\"", "");
            complaint.ifPresent(complaints::add);
            if (complaint.isEmpty() && !value.isBlank()) {
                usable.put(key, value);
            }
        }
        values = usable;
        strayKeys = complaints;
        text = content;
    }

    private Optional<String> complaintAbout(String key) {
        String ignored = Texts.forLog(key) + " in " + path + " has no effect. ";
        Optional<Keys.Key> live = LiveSources.parse(key);
        if (live.isEmpty()) {
            return Optional.of(ignored + "Only quarkus.pooled.<pool>." + String.join(", .", LiveSources.SETTINGS)
                    + ", in lower case, are read from there.");
        }
        String pool = live.get().pool();
        return pools.contains(pool) ? Optional.empty() : Optional.of(ignored + PoolNames.didYouMean(pool, pools));
    }
}
