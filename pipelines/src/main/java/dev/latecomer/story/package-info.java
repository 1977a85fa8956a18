/**
 * How each row came to its value: what it was at the close, and the records that moved it since.
 */
@Internal
@NullMarked
package dev.latecomer.story;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
