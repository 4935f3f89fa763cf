package dev.pooled.runtime.context;

import java.util.Map;

/**
 * What is stored of a durable task's caller.
 *
 * @param carried by the name of the {@link StorableCarrier}
 */
public record StoredContext(Map<String, String> mdc, Map<String, Map<String, String>> carried) {}
