package dev.pooled.deployment.devui;

import dev.pooled.deployment.PoolCatalogBuildItem;
import dev.pooled.deployment.PooledMethodBuildItem;
import dev.pooled.deployment.audit.FindingsBuildItem;
import dev.pooled.runtime.devui.MethodTimings;
import dev.pooled.runtime.devui.PoolSampler;
import dev.pooled.runtime.devui.PoolsJsonRpcService;
import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.deployment.IsLocalDevelopment;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.BuildSteps;
import io.quarkus.devui.spi.JsonRPCProvidersBuildItem;
import io.quarkus.devui.spi.buildtime.BuildTimeActionBuildItem;
import io.quarkus.devui.spi.page.CardPageBuildItem;
import io.quarkus.devui.spi.page.Page;
import java.util.List;
import java.util.Map;

/** None of this is built outside dev mode. */
@BuildSteps(onlyIf = IsLocalDevelopment.class)
class PooledDevUIProcessor {

    @BuildStep
    CardPageBuildItem card() {
        CardPageBuildItem card = new CardPageBuildItem();

        card.addPage(Page.webComponentPageBuilder()
                .title("Pools")
                .icon("font-awesome-solid:chart-line")
                .componentLink("qwc-pooled-pools.js")
                .dynamicLabelJsonRPCMethodName("poolsLabel"));
        card.addPage(Page.webComponentPageBuilder()
                .title("Thread audit")
                .icon("font-awesome-solid:magnifying-glass")
                .componentLink("qwc-pooled-audit.js")
                .dynamicLabelJsonRPCMethodName("auditLabel"));
        return card;
    }

    /** A page asks for these, since it would keep build-time data through a live reload. */
    @BuildStep
    BuildTimeActionBuildItem whatTheBuildKnows(
            PoolCatalogBuildItem pools, List<PooledMethodBuildItem> methods, FindingsBuildItem audit) {
        BuildTimeActionBuildItem actions = new BuildTimeActionBuildItem();
        Map.<String, Object>of(
                        "poolsLabel", String.valueOf(pools.catalog().names().size()),
                        "declaredMethods",
                                methods.stream()
                                        .map(method ->
                                                method.summary(pools.catalog().defaultPool()))
                                        .distinct()
                                        .toList(),
                        "auditLabel",
                                audit.audited()
                                        ? String.valueOf(audit.findings().size())
                                        : "off",
                        "audit", Map.of("on", audit.audited(), "findings", audit.findings()))
                .forEach((name, answer) -> actions.actionBuilder()
                        .methodName(name)
                        .function(parameters -> answer)
                        .build());
        return actions;
    }

    @BuildStep
    JsonRPCProvidersBuildItem service() {
        return new JsonRPCProvidersBuildItem(PoolsJsonRpcService.class);
    }

    @BuildStep
    AdditionalBeanBuildItem beans() {
        return AdditionalBeanBuildItem.builder()
                .addBeanClasses(MethodTimings.class, PoolSampler.class)
                .setUnremovable()
                .build();
    }
}
