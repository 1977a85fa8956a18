/** Delta tables, in a local folder or on S3. */
@Internal
@NullMarked
package dev.latecomer.sink.delta;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
