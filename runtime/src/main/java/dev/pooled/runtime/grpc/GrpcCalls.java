package dev.pooled.runtime.grpc;

import dev.pooled.TaskRejectedException;
import dev.pooled.runtime.base.Failures;
import dev.pooled.runtime.future.HangUp;
import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.quarkus.grpc.GlobalInterceptor;
import jakarta.enterprise.inject.spi.Prioritized;
import jakarta.inject.Singleton;

/**
 * Treats a gRPC call as a REST request is treated. A rejection is {@code UNAVAILABLE}, with no details, unless the application
 * has given it a status. A deadline or a client that hangs up cancels no task.
 */
public abstract class GrpcCalls implements ServerInterceptor, Prioritized {

    /** Next to the service, so that other interceptors, such as that of the meters, see the status that the client gets. */
    @Singleton
    @GlobalInterceptor
    public static class Innermost extends GrpcCalls {
        @Override
        public int getPriority() {
            return Integer.MIN_VALUE;
        }
    }

    /** Just outside Quarkus's interceptor that turns a thrown exception into a status. */
    @Singleton
    @GlobalInterceptor
    public static class AroundExceptionHandler extends GrpcCalls {
        @Override
        public int getPriority() {
            return Integer.MAX_VALUE - 69;
        }
    }

    @Override
    public <I, O> ServerCall.Listener<I> interceptCall(
            ServerCall<I, O> call, Metadata headers, ServerCallHandler<I, O> next) {
        ServerCall<I, O> answering = new SimpleForwardingServerCall<>(call) {
            @Override
            public void close(Status status, Metadata trailers) {
                super.close(isRejection(status) ? Status.UNAVAILABLE : status, trailers);
            }
        };
        return new SimpleForwardingServerCallListener<>(next.startCall(answering, headers)) {
            @Override
            public void onCancel() {
                HangUp.cancel(super::onCancel);
            }

            @Override
            public void onComplete() {
                HangUp.cancel(super::onComplete);
            }
        };
    }

    private static boolean isRejection(Status status) {
        Throwable failure = status.getCause();
        return status.getCode() == Status.Code.UNKNOWN
                && failure != null
                && Failures.causesOf(failure).anyMatch(TaskRejectedException.class::isInstance);
    }
}
