package dev.pooled.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShutdownIT {

    @TempDir
    Path folder;

    private static long lines(Shop shop, String text) {
        return shop.log().lines().filter(line -> line.contains(text)).count();
    }

    @Test
    void sigtermFinishesEveryTaskThatIsInMemory() throws Exception {
        try (Shop shop = new Shop(folder, Map.of("SHOP_HOLD", "true", "SHOP_PAYMENT_TIME", "0"))) {
            assertThat(shop.orders(50)).isEqualTo(50);
            Shop.eventually(
                    () -> assertThat(lines(shop, "Sent the confirmation")).isEqualTo(50));
            Shop.eventually(() -> assertThat(shop.metrics("analytics")).containsEntry("executor_queued_tasks", 95.0));

            shop.terminate();

            assertThat(shop.rows("PaidOrder")).isEqualTo(50);
            assertThat(lines(shop, "Recorded the sale")).isEqualTo(50);
            assertThat(shop.log()).doesNotContain("abandoned", "ERROR");
        }
    }

    @Test
    void everyOrderIsPaidOnceAfterASigtermAndAKill() throws Exception {
        Map<String, String> neverPaid =
                Map.of("SHOP_PAYMENT_TIME", "1h", "QUARKUS_POOLED_ORDER_SHUTDOWN_TIMEOUT", "100ms");
        try (Shop shop = new Shop(folder, neverPaid)) {
            assertThat(shop.orders(40)).isEqualTo(40);
            shop.terminate();
            assertThat(shop.log()).doesNotContain("abandoned", "ERROR");
            assertThat(shop.rows("pooled_tasks where not picked and consecutive_failures = 0"))
                    .isEqualTo(40);
        }
        try (Shop killed = new Shop(folder, neverPaid)) {
            assertThat(killed.orders(10)).isEqualTo(10);
            Shop.eventually(() -> assertThat(killed.metrics("order")).containsEntry("executor_active_threads", 30.0));
        }

        try (Shop shop =
                new Shop(folder, Map.of("SHOP_PAYMENT_TIME", "0", "QUARKUS_POOLED_DURABLE_RECOVER_AFTER", "2s"))) {
            Shop.eventually(() -> assertThat(shop.get("/reports/sales")).isEqualTo("{\"paid\":50,\"unpaid\":0}"));
            Shop.eventually(
                    () -> assertThat(lines(shop, "Sent the confirmation")).isEqualTo(50));
        }
    }

    @Test
    void aBadValueStopsTheStart() {
        assertThatThrownBy(() -> new Shop(folder, Map.of("QUARKUS_POOLED_EMAIL_MAX_SIZE", "2")))
                .hasMessageContaining("quarkus.pooled.email.core-size=3 is above quarkus.pooled.email.max-size=2");
    }
}
