package dev.pooled.deployment;

import io.quarkus.deployment.builditem.nativeimage.ReflectiveFieldBuildItem;
import jakarta.enterprise.inject.spi.DeploymentException;
import java.util.Arrays;
import java.util.ServiceConfigurationError;

/** Which versions of Quarkus the extension works with. */
final class QuarkusVersions {

    /** The first whose Mutiny lets its default executor be replaced. */
    private static final String OLDEST = "3.30.4";

    private QuarkusVersions() {}

    static void requireSupported(String version) {
        boolean isBuiltFromSource = version.endsWith("999-SNAPSHOT");
        if (!isBuiltFromSource
                && !(version.startsWith("3.") && Arrays.compare(numbersOf(version), numbersOf(OLDEST)) >= 0)) {
            // A static initializer would wrap an exception, and Maven would then print a hundred lines before this one.
            throw new ServiceConfigurationError("quarkus-pooled needs Quarkus " + OLDEST
                    + " or a later 3.x, and this application has " + version + ". Change quarkus.platform.version.");
        }
    }

    private static int[] numbersOf(String version) {
        return Arrays.stream(version.split("\\D+", -1))
                .limit(3)
                .mapToInt(Integer::parseInt)
                .toArray();
    }

    /** Fails the build, and not each call, if a library has changed a private field that the extension reads. */
    static ReflectiveFieldBuildItem requireField(String owner, String name, String type) {
        try {
            ClassLoader loader = Thread.currentThread().getContextClassLoader();
            if (!Class.forName(owner, false, loader)
                    .getDeclaredField(name)
                    .getType()
                    .getName()
                    .equals(type)) {
                throw new NoSuchFieldException(name + " is not a " + type);
            }
            return new ReflectiveFieldBuildItem(QuarkusVersions.class.getName(), owner, name);
        } catch (ReflectiveOperationException e) {
            throw new DeploymentException(
                    "This version of Quarkus lacks " + owner + "#" + name + ", which quarkus-pooled needs. "
                            + "Update quarkus-pooled, or go back to the Quarkus that you had.",
                    e);
        }
    }
}
