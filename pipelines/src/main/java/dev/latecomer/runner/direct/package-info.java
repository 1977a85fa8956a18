/** The profile of Beam's Direct runner. */
@Internal
@NullMarked
package dev.latecomer.runner.direct;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
