/** The profile of Google Cloud Dataflow. */
@Internal
@NullMarked
package dev.latecomer.runner.dataflow;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
