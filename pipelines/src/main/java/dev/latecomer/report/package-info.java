/** Self-contained HTML pages, and the tables that they share with the terminal. */
@Internal
@NullMarked
package dev.latecomer.report;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
