/** The job: its pipeline, built from the library's transforms, and the running of it. */
@Internal
@NullMarked
package dev.latecomer.job;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
