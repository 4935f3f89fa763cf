package dev.pooled.deployment.devui;

import dev.pooled.deployment.PoolCatalogBuildItem;
import dev.pooled.deployment.audit.FindingsBuildItem;
import dev.pooled.runtime.devui.MethodTimings;
import dev.pooled.runtime.devui.PoolsJsonRpcService;
import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.deployment.IsLocalDevelopment;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.BuildSteps;
import io.quarkus.devui.spi.JsonRPCProvidersBuildItem;
import io.quarkus.devui.spi.page.CardPageBuildItem;
import io.quarkus.devui.spi.page.Page;

/** None of this is built outside dev mode. */
@BuildSteps(onlyIf = IsLocalDevelopment.class)
class PooledDevUIProcessor {

    @BuildStep
    CardPageBuildItem card(PoolCatalogBuildItem pools, FindingsBuildItem audit) {
        CardPageBuildItem card = new CardPageBuildItem();
        card.addBuildTimeData("findings", audit.findings());
        card.addPage(Page.webComponentPageBuilder()
                .title("Pools")
                .icon("font-awesome-solid:chart-line")
                .componentLink("qwc-pooled-pools.js")
                .staticLabel(String.valueOf(pools.catalog().names().size())));
        card.addPage(Page.webComponentPageBuilder()
                .title("Thread audit")
                .icon("font-awesome-solid:magnifying-glass")
                .componentLink("qwc-pooled-audit.js")
                .staticLabel(String.valueOf(audit.findings().size())));
        return card;
    }

    @BuildStep
    JsonRPCProvidersBuildItem service() {
        return new JsonRPCProvidersBuildItem(PoolsJsonRpcService.class);
    }

    @BuildStep
    AdditionalBeanBuildItem timings() {
        return AdditionalBeanBuildItem.unremovableOf(MethodTimings.class);
    }
}
