/** Seeded sample events. */
@NullMarked
package dev.latecomer.generate;

import org.jspecify.annotations.NullMarked;
