/** Failures that the command line explains in words, without a stack trace. */
@Internal
@NullMarked
package dev.latecomer.problem;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
