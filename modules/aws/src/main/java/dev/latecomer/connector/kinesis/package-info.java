/**
 * Reads a Kinesis data stream, through its splits and merges.
 *
 * <p>It uses AWS's plain client, because a lane must save its position with its watermark, be read
 * again from any page, and start at its parents' watermark.
 */
@Internal
@NullMarked
package dev.latecomer.connector.kinesis;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
