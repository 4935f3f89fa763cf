package dev.pooled.reactive;

import static io.grpc.stub.ServerCalls.asyncServerStreamingCall;
import static io.grpc.stub.ServerCalls.asyncUnaryCall;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.Empty;
import dev.pooled.Outcome;
import dev.pooled.Pooled;
import dev.pooled.Pools;
import io.grpc.BindableService;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.MethodDescriptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ClientCalls;
import io.quarkus.grpc.GrpcService;
import io.quarkus.grpc.stubs.ServerCalls;
import io.quarkus.test.QuarkusUnitTest;
import io.quarkus.test.common.http.TestHTTPResource;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Vertx;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class GrpcTest {

    private static final Empty EMPTY = Empty.getDefaultInstance();

    @RegisterExtension
    static final QuarkusUnitTest APP =
            new QuarkusUnitTest().withEmptyApplication().withConfigurationResource("reactive.properties");

    @TestHTTPResource
    URI server;

    @Inject
    Pools pools;

    @Inject
    Work work;

    private ManagedChannel channel;

    private static MethodDescriptor<Empty, Empty> method(String name) {
        return MethodDescriptor.newBuilder(ProtoUtils.marshaller(EMPTY), ProtoUtils.marshaller(EMPTY))
                .setType(
                        name.equals("Stream")
                                ? MethodDescriptor.MethodType.SERVER_STREAMING
                                : MethodDescriptor.MethodType.UNARY)
                .setFullMethodName("Jobs/" + name)
                .build();
    }

    /** The first two methods are bound as Quarkus's generated code binds them. */
    @GrpcService
    public static class Jobs implements BindableService {

        @Inject
        Work work;

        @Override
        public ServerServiceDefinition bindService() {
            return ServerServiceDefinition.builder("Jobs")
                    .addMethod(
                            method("Unary"),
                            asyncUnaryCall((request, response) ->
                                    ServerCalls.oneToOne(request, response, null, any -> work.quick())))
                    .addMethod(
                            method("Stream"),
                            asyncServerStreamingCall((request, response) -> ServerCalls.oneToMany(
                                    request,
                                    response,
                                    null,
                                    any -> work.slow()
                                            .toMulti()
                                            .onCancellation()
                                            .call(() -> {
                                                // After the cancellation has gone upstream.
                                                Vertx.currentContext().runOnContext(next -> work.cancelled.countDown());
                                                return Uni.createFrom().voidItem();
                                            }))))
                    .addMethod(method("Throwing"), asyncUnaryCall((request, response) -> work.unawaited()))
                    .build();
        }
    }

    @Singleton
    static class Work {

        final CountDownLatch begun = new CountDownLatch(1);
        final CountDownLatch cancelled = new CountDownLatch(1);
        final CountDownLatch mayEnd = new CountDownLatch(1);

        @Pooled("single")
        Uni<Empty> quick() {
            return Uni.createFrom().item(EMPTY);
        }

        @Pooled("single")
        void unawaited() {}

        @Pooled
        Uni<Empty> slow() {
            begun.countDown();
            try {
                mayEnd.await();
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
            return Uni.createFrom().item(EMPTY);
        }
    }

    @BeforeEach
    void connect() {
        channel = ManagedChannelBuilder.forAddress("127.0.0.1", server.getPort())
                .usePlaintext()
                .build();
    }

    @AfterEach
    void disconnect() {
        channel.shutdownNow();
    }

    @Test
    void aRejectionIsUnavailableAndTellsNothingOfThePool() {
        pools.get("single").pause();

        for (String name : List.of("Unary", "Throwing")) {
            assertThatThrownBy(() -> ClientCalls.blockingUnaryCall(channel, method(name), CallOptions.DEFAULT, EMPTY))
                    .isInstanceOfSatisfying(StatusRuntimeException.class, failure -> {
                        assertThat(failure.getStatus().getCode()).isEqualTo(Status.Code.UNAVAILABLE);
                        assertThat(failure.getStatus().getDescription()).isNull();
                    });
        }
    }

    /** A deadline that passes cancels the call in just this way. */
    @Test
    void aStreamThatIsCancelledLeavesItsTaskAlone() throws InterruptedException {
        ClientCall<Empty, Empty> call = channel.newCall(method("Stream"), CallOptions.DEFAULT);
        ClientCalls.blockingServerStreamingCall(call, EMPTY);
        work.begun.await();

        call.cancel("Gone", null);
        work.cancelled.await();
        work.mayEnd.countDown();

        assertThat(pools.awaitIdle(Duration.ofMinutes(1))).isTrue();
        assertThat(pools.get("common").stats().count(Outcome.SUCCEEDED)).isEqualTo(1);
    }
}
