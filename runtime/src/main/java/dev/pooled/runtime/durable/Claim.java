package dev.pooled.runtime.durable;

/**
 * A row that a replica has claimed. Whoever changes the row raises its version, and so ends the claim.
 *
 * @param method the id of its method
 */
@SuppressWarnings("ArrayRecordComponent")
record Claim(String id, String method, long version, int failedAttempts, byte[] data) {}
