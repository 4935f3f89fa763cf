/** Keeps overload and the drain from losing messages, when the application has Quarkus Messaging. */
@NullMarked
package dev.pooled.runtime.messaging;

import org.jspecify.annotations.NullMarked;
