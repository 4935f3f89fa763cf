package dev.pooled.runtime.messaging;

import java.util.Set;

/**
 * What the build knows of the channels that the application reads.
 *
 * @param consumed those that an {@code @Incoming} method reads
 * @param mayUsePools those whose consumer may pass work to a pool
 * @param ofPayloadSubscribers those that only methods read which take payloads and produce nothing
 * @param ofPayloadProcessors the others that only methods read which take payloads. A method that takes the message itself
 *     may depend on the connector's class for it
 * @param generated those that a method with no input writes
 */
public record Channels(
        Set<String> consumed,
        Set<String> mayUsePools,
        Set<String> ofPayloadSubscribers,
        Set<String> ofPayloadProcessors,
        Set<String> generated) {}
