/** Keeps messages on their broker during the drain, when the application has Quarkus Messaging. */
@NullMarked
package dev.pooled.runtime.messaging;

import org.jspecify.annotations.NullMarked;
