/** Failures that the command line explains in words, without a stack trace. */
@NullMarked
package dev.latecomer.problem;

import org.jspecify.annotations.NullMarked;
