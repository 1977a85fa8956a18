/** A test kit: write a timeline, run it as a TestStream, and match what comes out. */
@NullMarked
package dev.latecomer.testing;

import org.jspecify.annotations.NullMarked;
