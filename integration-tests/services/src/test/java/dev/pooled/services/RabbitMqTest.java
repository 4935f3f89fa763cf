package dev.pooled.services;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import io.quarkus.test.QuarkusProdModeTest;
import java.nio.file.Path;
import java.util.Map;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@EnabledIfSystemProperty(named = "test.rabbitmq.port", matches = "\\d+")
class RabbitMqTest {

    @RegisterExtension
    static final QuarkusProdModeTest APP = Service.of("""
            quarkus.pooled.booking.max-size=4
            rabbitmq-host=127.0.0.1
            mp.messaging.incoming.pooled.connector=smallrye-rabbitmq
            mp.messaging.incoming.relayed.connector=smallrye-rabbitmq
            mp.messaging.incoming.manual.connector=smallrye-rabbitmq
            """, Bookkeeper.class);

    private Path log;

    @BeforeEach
    void chooseLog(@TempDir Path folder) {
        log = folder.resolve("service.log");
    }

    @Test
    void messagesThatWereNotBookedStayOnTheBroker() throws Exception {
        ConnectionFactory broker = new ConnectionFactory();
        broker.setHost("127.0.0.1");
        broker.setPort(Integer.getInteger("test.rabbitmq.port"));
        try (Connection connection = broker.newConnection()) {
            Channel channel = connection.createChannel();
            AMQP.BasicProperties text =
                    new AMQP.BasicProperties.Builder().contentType("text/plain").build();
            for (String queue : Bookkeeper.CHANNELS) {
                channel.queueDeclare(queue, true, false, false, Map.of());
                channel.queuePurge(queue);
                for (int number = 1; number <= 100; number++) {
                    channel.basicPublish("", queue, text, String.valueOf(number).getBytes(UTF_8));
                }
            }
            Service.start(APP, log, Map.of("rabbitmq-port", String.valueOf(broker.getPort())));
            Service.eventually(() -> assertThat(Service.read(log).lines())
                    .filteredOn(line -> line.contains("At the 13th"))
                    .hasSize(3));

            APP.stop();

            assertThat(Service.read(log)).contains("booking: 40 succeeded, 0 rejected");
            Service.eventually(() -> assertThat(Bookkeeper.CHANNELS).allSatisfy((ThrowingConsumer<String>)
                    queue -> assertThat(channel.messageCount(queue)).isEqualTo(87)));
        }
    }
}
