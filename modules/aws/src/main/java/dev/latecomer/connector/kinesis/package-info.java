/** Reads a Kinesis data stream, through its splits and merges. */
@Internal
@NullMarked
package dev.latecomer.connector.kinesis;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
