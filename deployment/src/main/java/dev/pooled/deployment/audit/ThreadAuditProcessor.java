package dev.pooled.deployment.audit;

import dev.pooled.deployment.ApplicationCodeBuildItem;
import dev.pooled.deployment.ProblemBuildItem;
import dev.pooled.runtime.config.Converters;
import dev.pooled.runtime.config.Listing;
import dev.pooled.runtime.config.PooledBuildConfig;
import io.quarkus.deployment.annotations.BuildProducer;
import io.quarkus.deployment.annotations.BuildStep;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jboss.logging.Logger;

/** Runs the audit, and warns or fails as configured. */
class ThreadAuditProcessor {

    private static final Logger LOG = Logger.getLogger(ThreadAuditProcessor.class);

    private enum Mode {
        WARN,
        FAIL,
        OFF
    }

    private static Mode modeOf(String text, BuildProducer<ProblemBuildItem> problems) {
        try {
            return Converters.isOff(text) ? Mode.OFF : Converters.choice(text, Mode.class);
        } catch (IllegalArgumentException e) {
            problems.produce(new ProblemBuildItem("quarkus.pooled.audit=" + text + " is not valid. " + e.getMessage()));
            return Mode.OFF;
        }
    }

    @BuildStep
    FindingsBuildItem audit(
            PooledBuildConfig config, ApplicationCodeBuildItem code, BuildProducer<ProblemBuildItem> problems) {
        Mode mode = modeOf(config.audit().strip(), problems);
        if (mode == Mode.OFF) {
            return new FindingsBuildItem(false, List.of());
        }
        Predicate<String> ignored = matcherOf(config.auditIgnore().orElse(List.of()));
        List<Finding> findings = ThreadAudit.of(code.classes()).stream()
                .filter(finding -> !ignored.test(finding.place()))
                .toList();
        if (!findings.isEmpty()) {
            String report = Listing.of(
                    "The application makes threads outside a pool, where they are neither bounded, metered nor drained. "
                            + "Replace these, or list them in quarkus.pooled.audit-ignore",
                    findings.stream().map(Finding::toString).toList());
            if (mode == Mode.FAIL) {
                problems.produce(new ProblemBuildItem(report.replace("\n", "\n  ")));
            } else {
                LOG.warn(report);
            }
        }
        return new FindingsBuildItem(true, findings);
    }

    /** A name covers all that is inside it, and a star stands for any text. */
    static Predicate<String> matcherOf(List<String> patterns) {
        return patterns.stream()
                .map(pattern -> Pattern.compile(Pattern.quote(pattern.strip()).replace("*", "\\E.*\\Q") + "([.$#].*)?")
                        .asMatchPredicate())
                .reduce(place -> false, Predicate::or);
    }
}
