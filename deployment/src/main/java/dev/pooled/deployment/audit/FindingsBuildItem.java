package dev.pooled.deployment.audit;

import io.quarkus.builder.item.SimpleBuildItem;
import java.util.List;

/** What the audit found, less what is ignored. */
public final class FindingsBuildItem extends SimpleBuildItem {

    private final List<Finding> findings;

    FindingsBuildItem(List<Finding> findings) {
        this.findings = findings;
    }

    public List<Finding> findings() {
        return findings;
    }
}
