/** All that depends on the insides of Vert.x. It is loaded only in an application that has Vert.x. */
@NullMarked
package dev.pooled.runtime.vertx;

import org.jspecify.annotations.NullMarked;
