/** Each class is in the manual as it is here. */
@NullMarked
package dev.pooled.recipes;

import org.jspecify.annotations.NullMarked;
