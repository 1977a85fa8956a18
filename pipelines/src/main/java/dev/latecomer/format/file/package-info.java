/** Input files, and how they are known again. */
@Internal
@NullMarked
package dev.latecomer.format.file;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
