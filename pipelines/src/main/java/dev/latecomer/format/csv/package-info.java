/** CSV and TSV. */
@Internal
@NullMarked
package dev.latecomer.format.csv;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
