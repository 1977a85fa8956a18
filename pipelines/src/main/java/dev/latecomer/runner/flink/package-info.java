/** The profile of Flink, with its checkpoints and its REST API. */
@Internal
@NullMarked
package dev.latecomer.runner.flink;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
