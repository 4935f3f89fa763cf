package dev.pooled.shop;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Overloads the packaged shop, stops it with SIGTERM and then with kill -9, and counts what reached the database. */
public final class Demo {

    private static final int WAVES = 5;
    private static final int ORDERS_PER_WAVE = 10;
    private static final Map<String, String> SETTINGS =
            Map.of("SHOP_PAYMENT_TIME", "3s", "QUARKUS_POOLED_DURABLE_RECOVER_AFTER", "5s");

    private Demo() {}

    public static void main(String[] arguments) throws Exception {
        Path folder = Files.createTempDirectory(Path.of("target"), "demo");
        System.out.println("Starting the shop, with its log and database in " + folder.toAbsolutePath());
        System.out.printf("%nEach order takes 3 s, on up to 30 threads. The others wait in the database.%n%n");
        long accepted;
        try (Shop shop = new Shop(folder, SETTINGS)) {
            accepted = overload(shop, 0);
            System.out.printf("%nSending SIGTERM, which finishes the orders that are running...%n");
            shop.terminate();
            System.out.printf("%d orders are paid. Starting again.%n%n", shop.rows("PaidOrder"));
        }
        try (Shop shop = new Shop(folder, SETTINGS)) {
            accepted = overload(shop, accepted);
            System.out.printf("%nSending kill -9, and starting again to take its orders over...%n");
        }
        long stored;
        long failed;
        try (Shop shop = new Shop(folder, SETTINGS)) {
            Shop.eventually(() -> assertThat(shop.get("/reports/sales")).contains("\"unpaid\":0"));
            shop.terminate();
            stored = shop.rows("PaidOrder");
            failed = shop.rows("pooled_tasks where task_name like '%#place'");
        }
        System.out.printf(
                "%nOrders accepted:        %d%nOrders in the database: %d%nOrders that failed, as a repeat would on its primary key: %d%n",
                accepted, stored, failed);
        System.exit(accepted > 0 && accepted == stored && failed == 0 ? 0 : 1);
    }

    /** Returns the orders that have been accepted in all. */
    private static long overload(Shop shop, long before) {
        long accepted = before;
        for (int wave = 0; wave < WAVES; wave++) {
            CompletableFuture<?> report = shop.fetch("/reports/sales");
            accepted += shop.orders(ORDERS_PER_WAVE);
            report.join();
            show(accepted, shop);
        }
        return accepted;
    }

    private static void show(long accepted, Shop shop) {
        Map<String, Double> order = shop.metrics("order");
        System.out.printf(
                "%3d accepted | order: running %-20s waiting %-24s | done: %2.0f mails, %2.0f analytics, %.0f reports%n",
                accepted,
                bar(order.get("executor_active_threads")),
                bar(order.get("pooled_stored{state=\"waiting\"}")),
                completed(shop, "email"),
                completed(shop, "analytics"),
                completed(shop, "expensive"));
    }

    private static double completed(Shop shop, String pool) {
        return shop.metrics(pool).get("executor_completed_tasks_total");
    }

    private static String bar(double count) {
        return String.format("%2.0f %s", count, "#".repeat((int) count / 2));
    }
}
