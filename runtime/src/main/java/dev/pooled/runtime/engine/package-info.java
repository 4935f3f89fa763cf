/** The thread pool itself. It knows nothing of Quarkus; {@link dev.pooled.runtime.engine.Engine} has the design. */
@NullMarked
package dev.pooled.runtime.engine;

import org.jspecify.annotations.NullMarked;
