/** Fits the pools to gRPC services. */
@NullMarked
package dev.pooled.runtime.grpc;

import org.jspecify.annotations.NullMarked;
