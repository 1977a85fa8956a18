/** Options as users type them, and the checked description of a job that they add up to. */
@Internal
@NullMarked
package dev.latecomer.config;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
