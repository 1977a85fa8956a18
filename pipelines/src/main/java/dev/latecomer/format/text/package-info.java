/** What formats of text share: cutting a stream into records. */
@Internal
@NullMarked
package dev.latecomer.format.text;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
