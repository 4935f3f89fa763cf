package dev.pooled.shop;

import io.quarkus.runtime.annotations.RegisterForReflection;

/** H2 looks up the file system of a {@code retry:} URL by name, which a native image has to be told. */
@RegisterForReflection(classNames = "org.h2.store.fs.retry.FilePathRetryOnInterrupt")
final class H2FileSystem {

    private H2FileSystem() {}
}
