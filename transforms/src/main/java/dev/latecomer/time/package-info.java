/** The time rules as pure functions, and the stamp that carries a watermark with an element. */
@NullMarked
package dev.latecomer.time;

import org.jspecify.annotations.NullMarked;
