/** The command line. */
@NullMarked
package dev.latecomer.cli;

import org.jspecify.annotations.NullMarked;
