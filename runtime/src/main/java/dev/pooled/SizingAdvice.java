package dev.pooled;

import java.util.Optional;

/**
 * Sizes for a pool, worked out from its last busy period.
 *
 * @param limits the advised sizes; empty when there is too little data
 * @param explanation the arithmetic as comments, then the sizes as properties, ready for {@code application.properties}
 */
public record SizingAdvice(Optional<PoolLimits> limits, String explanation) {}
