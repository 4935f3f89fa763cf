package dev.pooled.runtime.messaging;

import java.util.Map;
import java.util.Set;

/**
 * What the build knows of the channels that the application reads.
 *
 * @param upstream for each of them, itself and all the channels from which its messages may stem
 * @param ofPayloadSubscribers those that only methods read which take payloads and produce nothing
 * @param ofPayloadProcessors the others that only methods read which take payloads. A method that takes the message itself
 *     may depend on the connector's class for it, and counts only if Messaging answers for it
 * @param generated those that only methods with no input write, directly or through processors
 */
public record Channels(
        Map<String, Set<String>> upstream,
        Set<String> ofPayloadSubscribers,
        Set<String> ofPayloadProcessors,
        Set<String> generated) {}
