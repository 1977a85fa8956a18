/** Events as blocks of primitive columns, and the verdicts on them. */
@Internal
@NullMarked
package dev.latecomer.columnar;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
