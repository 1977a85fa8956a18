/**
 * The job's folder: its manifest, status and commits. Each subpackage reads or writes one thing in
 * it.
 */
@Internal
@NullMarked
package dev.latecomer.store;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
