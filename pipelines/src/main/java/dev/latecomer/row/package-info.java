/** What a job puts out: result rows, audit records and receipts, and their JSON forms. */
@Internal
@NullMarked
package dev.latecomer.row;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
