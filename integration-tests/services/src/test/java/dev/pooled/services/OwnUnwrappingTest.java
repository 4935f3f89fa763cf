package dev.pooled.services;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusProdModeTest;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class OwnUnwrappingTest {

    @RegisterExtension
    static final QuarkusProdModeTest APP = Service.of("", Orders.class);

    @Test
    void theApplicationsRuleAppliesBesideItsCatchAllMapper(@TempDir Path folder) throws Exception {
        URI service = Service.start(APP, folder.resolve("service.log"), Map.of());

        assertThat(statusOf(service.resolve("/conflict"))).isEqualTo(409);
        assertThat(statusOf(service.resolve("/rejected"))).isEqualTo(503);
    }

    private static int statusOf(URI address) {
        return Service.get(address).statusCode();
    }
}
