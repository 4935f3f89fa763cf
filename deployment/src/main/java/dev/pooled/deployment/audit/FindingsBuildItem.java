package dev.pooled.deployment.audit;

import io.quarkus.builder.item.SimpleBuildItem;
import java.util.List;

/** What the audit found, less what is ignored. */
public final class FindingsBuildItem extends SimpleBuildItem {

    private final boolean audited;
    private final List<Finding> findings;

    FindingsBuildItem(boolean audited, List<Finding> findings) {
        this.audited = audited;
        this.findings = findings;
    }

    /** False if the audit is off. */
    public boolean audited() {
        return audited;
    }

    public List<Finding> findings() {
        return findings;
    }
}
