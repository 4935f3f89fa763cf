/** Endpoints for the tests of the packaged shop. They answer only with {@code shop.probes=true}. */
@NullMarked
package dev.pooled.shop.probes;

import org.jspecify.annotations.NullMarked;
