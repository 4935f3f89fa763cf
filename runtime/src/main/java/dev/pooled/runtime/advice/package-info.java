/** Works out sizes for a pool from its recent load. */
@NullMarked
package dev.pooled.runtime.advice;

import org.jspecify.annotations.NullMarked;
