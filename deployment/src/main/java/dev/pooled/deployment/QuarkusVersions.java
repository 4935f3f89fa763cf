package dev.pooled.deployment;

import io.quarkus.deployment.builditem.nativeimage.ReflectiveFieldBuildItem;
import jakarta.enterprise.inject.spi.DeploymentException;
import java.util.ServiceConfigurationError;

/** Which versions of Quarkus the extension works with. */
final class QuarkusVersions {

    private static final int OLDEST_MINOR = 30;

    private QuarkusVersions() {}

    static void requireSupported(String version) {
        String[] numbers = version.split("\\.", -1);
        boolean isBuiltFromSource = version.endsWith("999-SNAPSHOT");
        if (!isBuiltFromSource && !(numbers[0].equals("3") && Integer.parseInt(numbers[1]) >= OLDEST_MINOR)) {
            // A static initializer would wrap an exception, and Maven would then print a hundred lines before this one.
            throw new ServiceConfigurationError("quarkus-pooled needs Quarkus 3." + OLDEST_MINOR
                    + " or a later 3.x, and this application has " + version + ". Change quarkus.platform.version.");
        }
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
