/** Measuring lateness, and predicting what each setting would make of it. */
@Internal
@NullMarked
package dev.latecomer.profile;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
