/** A small shop that takes orders quickly and does the work on pools. */
@NullMarked
package dev.pooled.shop;

import org.jspecify.annotations.NullMarked;
