/** JSON Lines files that appear whole, and reading them while a job adds more. */
@Internal
@NullMarked
package dev.latecomer.store.files;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
