/** What incomplete figures will probably become. */
@Internal
@NullMarked
package dev.latecomer.expected;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
