package dev.pooled.deployment;

import io.quarkus.builder.item.SimpleBuildItem;
import java.util.List;
import org.objectweb.asm.ClassReader;

/** The bytecode of the application's own classes: neither its libraries nor its tests. */
public final class ApplicationCodeBuildItem extends SimpleBuildItem {

    private final List<ClassReader> classes;

    ApplicationCodeBuildItem(List<ClassReader> classes) {
        this.classes = classes;
    }

    public List<ClassReader> classes() {
        return classes;
    }
}
