/** Decides, before any windowing, whether an element is on time, late or too late. */
@NullMarked
package dev.latecomer.route;

import org.jspecify.annotations.NullMarked;
