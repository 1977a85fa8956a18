/** Sum, minimum, maximum and average, over exact decimals. */
@Internal
@NullMarked
package dev.latecomer.measure.basic;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
