package dev.pooled.shop;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Overloads the packaged shop, stops it with orders still queued, and counts what reached the database. */
public final class Demo {

    private static final int WAVES = 8;
    private static final int ORDERS_PER_WAVE = 10;

    private Demo() {}

    public static void main(String[] arguments) throws Exception {
        Path folder = Files.createTempDirectory(Path.of("target"), "demo");
        System.out.println("Starting the shop, with its log and database in " + folder.toAbsolutePath());
        long accepted = 0;
        long stored;
        try (Shop shop = new Shop(folder, Map.of("SHOP_PAYMENT_TIME", "3s"))) {
            System.out.printf(
                    "%nEach order takes 3 s. The pool has 10 core threads, then a queue of 50, then up to 30 threads.%n%n");
            for (int wave = 0; wave < WAVES; wave++) {
                CompletableFuture<?> report = shop.fetch("/reports/sales");
                accepted += shop.orders(ORDERS_PER_WAVE);
                report.join();
                show(accepted, shop);
            }
            System.out.printf(
                    "%nSending SIGTERM with %.0f orders in the queue...%n",
                    shop.metrics("order").get("executor_queued_tasks"));
            shop.terminate();
            stored = shop.rows("PaidOrder");
        }
        System.out.printf("%nOrders accepted:        %d%nOrders in the database: %d%n", accepted, stored);
        System.exit(accepted > 0 && accepted == stored ? 0 : 1);
    }

    private static void show(long accepted, Shop shop) {
        Map<String, Double> order = shop.metrics("order");
        System.out.printf(
                "%2d accepted | order: running %-23s queued %-28s | done: %2.0f mails, %2.0f analytics, %.0f reports%n",
                accepted,
                bar(order.get("executor_active_threads")),
                bar(order.get("executor_queued_tasks")),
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
