/**
 * The job's folder: what is in it, how it is written safely, and how it is read back in bounded
 * memory.
 */
@Internal
@NullMarked
package dev.latecomer.store;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
