package dev.pooled.runtime.messaging;

import java.util.Set;

/**
 * The channels that {@code @Incoming} methods read.
 *
 * @param ofPayloads those whose methods all take payloads, so that it is Messaging that acknowledges
 * @param ofMessages those with a method that takes the message itself, and may depend on the connector's class for it
 * @param fedByMethods the channels that {@code @Outgoing} methods write
 */
public record Consumers(Set<String> ofPayloads, Set<String> ofMessages, Set<String> fedByMethods) {}
