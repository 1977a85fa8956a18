/** Files, folders and globs, fixed or watched. */
@Internal
@NullMarked
package dev.latecomer.connector.file;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
