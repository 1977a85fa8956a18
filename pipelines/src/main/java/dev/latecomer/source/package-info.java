/**
 * Lanes: reading records in order, stamping each with its lane's watermark, and writing receipts.
 */
@Internal
@NullMarked
package dev.latecomer.source;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
