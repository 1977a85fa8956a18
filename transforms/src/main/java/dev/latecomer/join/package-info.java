/** Joins events with a table whose rows may be late or corrected. */
@NullMarked
package dev.latecomer.join;

import org.jspecify.annotations.NullMarked;
