/** Folders and input files on S3. */
@Internal
@NullMarked
package dev.latecomer.storage.s3;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
