package dev.pooled.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ManualExamplesTest {

    private static final Pattern JAVA_BLOCK = Pattern.compile("```java\\R(.*?)```", Pattern.DOTALL);

    @Test
    void everyJavaExampleIsPartOfCodeThatIsCompiledAndTested() throws IOException {
        String code = withoutLayout(read(".java", "../integration-tests"));
        List<String> examples = JAVA_BLOCK
                .matcher(read(".md", "../docs") + read(".md", "../README.md"))
                .results()
                .map(block -> block.group(1))
                .toList();

        assertThat(examples)
                .isNotEmpty()
                .filteredOn(example -> !code.contains(withoutLayout(example)))
                .isEmpty();
    }

    private static String read(String extension, String root) throws IOException {
        StringBuilder text = new StringBuilder();
        try (Stream<Path> files = Files.walk(Path.of(root))) {
            for (Path file : files.filter(path -> path.toString().endsWith(extension)
                            && !path.toString().contains("target"))
                    .toList()) {
                text.append(Files.readString(file));
            }
        }
        return text.toString();
    }

    private static String withoutLayout(String code) {
        return code.replaceAll("\\s+", "");
    }
}
