package dev.pooled.deployment;

import io.quarkus.deployment.ApplicationArchive;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.builditem.ApplicationArchivesBuildItem;
import io.quarkus.maven.dependency.ResolvedDependency;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;

/** Reads the application's classes, once, for the checks that need more than Jandex knows. */
class ApplicationCodeProcessor {

    private static final Set<String> TEST_OUTPUT_FOLDERS = Set.of("test-classes", "test");

    @BuildStep
    ApplicationCodeBuildItem read(ApplicationArchivesBuildItem archives) {
        Map<String, ClassReader> classes = new TreeMap<>();
        for (ApplicationArchive archive : archives.getAllApplicationArchives()) {
            if (archive == archives.getRootArchive() || isSiblingModule(archive.getResolvedDependency())) {
                archive.accept(tree -> tree.walk(file -> {
                    String name = file.getRelativePath("/");
                    if (name.endsWith(".class")
                            && !TEST_OUTPUT_FOLDERS.contains(
                                    String.valueOf(file.getRoot().getFileName()))) {
                        classes.putIfAbsent(name, read(file.getPath()));
                    }
                }));
            }
        }
        return new ApplicationCodeBuildItem(List.copyOf(classes.values()));
    }

    private static boolean isSiblingModule(@Nullable ResolvedDependency dependency) {
        return dependency != null && dependency.isWorkspaceModule() && !dependency.isRuntimeExtensionArtifact();
    }

    private static ClassReader read(Path file) {
        try {
            return new ClassReader(Files.readAllBytes(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
