/** Pages that are one file, with no script, in which users' text stays text. */
@Internal
@NullMarked
package dev.latecomer.html;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
