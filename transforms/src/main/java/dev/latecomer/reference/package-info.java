/** The whole pattern in one short file, for reading and for checking faster ways against. */
@NullMarked
package dev.latecomer.reference;

import org.jspecify.annotations.NullMarked;
