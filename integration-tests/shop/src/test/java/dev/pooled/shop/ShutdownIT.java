package dev.pooled.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShutdownIT {

    @TempDir
    Path folder;

    @Test
    void sigtermFinishesEveryAcceptedOrderAndSendsItsMail() throws Exception {
        try (Shop shop = new Shop(folder, Map.of("SHOP_HOLD", "order", "SHOP_PAYMENT_TIME", "0"))) {
            assertThat(shop.orders(50)).isEqualTo(50);
            assertThat(shop.metrics("order")).containsEntry("executor_queued_tasks", 40.0);
            assertThat(shop.get("/reports/sales"))
                    .as("another pool and its endpoint")
                    .contains("\"paid\":0");
            assertThat(shop.fetch("/probe/idle").join().statusCode()).isEqualTo(404);

            shop.terminate();

            assertThat(shop.rows("PaidOrder")).isEqualTo(50);
            assertThat(shop.log().lines().filter(line -> line.contains("Sent the confirmation")))
                    .hasSize(50);
            assertThat(shop.log()).doesNotContain("WARN", "ERROR");
        }
    }

    @Test
    void abandonedOrdersAreSavedAndPlacedAtTheNextStart() throws Exception {
        try (Shop shop =
                new Shop(folder, Map.of("SHOP_PAYMENT_TIME", "1h", "QUARKUS_POOLED_ORDER_SHUTDOWN_TIMEOUT", "100ms"))) {
            assertThat(shop.orders(25)).isEqualTo(25);
            shop.terminate();

            assertThat(shop.log())
                    .contains("Pool order abandoned 25 unfinished tasks at shutdown: 25 of Orders#place.");
            assertThat(List.of(shop.rows("PaidOrder"), shop.rows("UnfinishedOrder")))
                    .containsExactly(0L, 25L);
        }
        Map<String, String> noRoomForMail = Map.of(
                "SHOP_PAYMENT_TIME",
                "0",
                "SHOP_HOLD",
                "email",
                "QUARKUS_POOLED_EMAIL_MAX_SIZE",
                "3",
                "QUARKUS_POOLED_EMAIL_QUEUE_CAPACITY",
                "2");
        try (Shop shop = new Shop(folder, noRoomForMail)) {
            Shop.eventually(() -> assertThat(shop.log().lines().filter(line -> line.contains("Dropped Mailer#confirm")))
                    .hasSize(20));
            shop.terminate();

            assertThat(List.of(shop.rows("PaidOrder"), shop.rows("UnfinishedOrder")))
                    .containsExactly(25L, 0L);
        }
    }

    @Test
    void aBadValueStopsTheStart() {
        assertThatThrownBy(() -> new Shop(folder, Map.of("QUARKUS_POOLED_EMAIL_MAX_SIZE", "2")))
                .hasMessageContaining("quarkus.pooled.email.core-size=3 is above quarkus.pooled.email.max-size=2");
    }
}
