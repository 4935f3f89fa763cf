package dev.pooled.deployment;

import dev.pooled.runtime.config.PoolCatalog;
import io.quarkus.builder.item.SimpleBuildItem;

/** The pools that the application is built with. */
public final class PoolCatalogBuildItem extends SimpleBuildItem {

    private final PoolCatalog catalog;

    PoolCatalogBuildItem(PoolCatalog catalog) {
        this.catalog = catalog;
    }

    public PoolCatalog catalog() {
        return catalog;
    }
}
