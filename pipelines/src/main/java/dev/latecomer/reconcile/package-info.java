/** Turning audit records back into corrected results. */
@NullMarked
package dev.latecomer.reconcile;

import org.jspecify.annotations.NullMarked;
