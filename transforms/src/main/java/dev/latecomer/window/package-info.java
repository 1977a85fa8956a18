/** Which windows an event belongs to, and how long they accept it. */
@NullMarked
package dev.latecomer.window;

import org.jspecify.annotations.NullMarked;
