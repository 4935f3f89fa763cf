package dev.pooled.runtime.reload;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.pooled.runtime.base.Texts;
import dev.pooled.runtime.config.Keys;
import dev.pooled.runtime.config.PoolNames;
import io.smallrye.config.ProfileConfigSourceInterceptor;
import io.smallrye.config.PropertiesConfigSource;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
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
import java.util.regex.Pattern;
import org.eclipse.microprofile.config.spi.ConfigSource;
import org.jspecify.annotations.Nullable;

/** The last readable content of {@code reload-file}. */
final class ReloadFile {

    /** A file that is written in place is empty or cut short for a moment, so a change must last this long. */
    private static final long SETTLING_NANOS = MILLISECONDS.toNanos(50);

    private static final Pattern YAML_PARENT =
            Pattern.compile("(?im)^\\W*(quarkus|pooled)[\\w.\"-]*:\\s*(#.*)?\\R\\s*^[ \\t]+\\S");

    private final Path path;
    private final Set<String> pools;
    private final List<String> profiles;

    /** The doubtful keys that came as a usable one went. Until they have been put right, no key counts as removed. */
    private final Set<String> typos = new TreeSet<>();

    private Set<String> keys = Set.of();

    private String text = "";
    private Map<String, String> values = Map.of();
    private List<String> strayKeys = List.of();
    private @Nullable String error;

    ReloadFile(Path path, Set<String> pools, List<String> profiles) {
        this.path = path;
        this.pools = pools;
        this.profiles = profiles;
    }

    ConfigSource source() {
        return new PropertiesConfigSource(values, path.toString(), Integer.MAX_VALUE);
    }

    /** Why the file could not be read last time, if so. */
    Optional<String> error() {
        return Optional.ofNullable(error);
    }

    /** Reads the file again, and returns any warnings. One that is missing is no error, since it may be mounted later. */
    List<String> refresh() {
        error = null;
        try {
            String current = Files.readString(path);
            if (!current.equals(text)) {
                LockSupport.parkNanos(SETTLING_NANOS);
                if (current.equals(Files.readString(path))) {
                    parse(current);
                }
            }
            return strayKeys;
        } catch (NoSuchFileException e) {
            return List.of("The pools keep their limits, because " + path + " could not be read: " + e);
        } catch (IOException | IllegalArgumentException e) {
            error = path + " could not be read as a properties file in UTF-8: " + e;
            return List.of();
        }
    }

    private void parse(String content) throws IOException {
        Properties properties = new Properties();
        properties.load(new StringReader(content.replace("\uFEFF", "")));
        if (YAML_PARENT.matcher(content).find()) {
            throw new IllegalArgumentException(
                    "It is nested YAML. Write each key in full, as in quarkus.pooled.mail.paused=true");
        }
        Map<String, String> usable = new HashMap<>();
        List<String> complaints = new ArrayList<>();
        for (String key : new TreeSet<>(properties.stringPropertyNames())) {
            String value = properties.getProperty(key).replace("\"", "");
            Optional<String> complaint = isMeantForPools(key, value) ? complaintAbout(key) : Optional.empty();
            complaint.ifPresent(complaints::add);
            if (complaint.isEmpty() && !value.isBlank()) {
                usable.put(key, value);
            }
        }
        keepWhatTyposHide(properties.stringPropertyNames(), usable, complaints);
        values = usable;
        strayKeys = complaints;
        text = content;
    }

    private void keepWhatTyposHide(Set<String> current, Map<String, String> usable, List<String> complaints) {
        Set<String> gone = new TreeSet<>(values.keySet());
        gone.removeIf(key -> usable.containsKey(key) || LiveSources.parse(key).isEmpty());
        typos.retainAll(gone.isEmpty() ? Set.of() : current);
        if (!gone.isEmpty()) {
            current.stream()
                    .filter(key -> !keys.contains(key) && !(usable.containsKey(key) && appliesHere(key)))
                    .forEach(typos::add);
        }
        keys = current;
        if (!typos.isEmpty()) {
            gone.forEach(key -> usable.put(key, requireNonNull(values.get(key))));
            complaints.add(
                    Texts.forLog(gone.toString()) + " went from " + path + " as " + Texts.forLog(typos.toString())
                            + " came, which may be a typo. The earlier values stand until that is corrected or removed.");
        }
    }

    /** Whether it is one of the extension's keys, for no profile or for an active one. */
    private boolean appliesHere(String key) {
        return ProfileConfigSourceInterceptor.activeName(key, profiles).startsWith("quarkus.pooled.");
    }

    /** Any other key may be Spring's, or what an expression refers to. */
    private boolean isMeantForPools(String key, String value) {
        String letters = PoolNames.essence(key);
        String line = PoolNames.essence(key + value);
        return letters.contains("quarkuspool")
                || pools.stream()
                        .flatMap(
                                pool -> LiveSources.SETTINGS.stream().map(setting -> PoolNames.essence(pool + setting)))
                        .anyMatch(ours -> letters.equals(ours)
                                || letters.endsWith("pooled" + ours)
                                || (line.startsWith("quarkus") && line.contains(ours)));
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
