/**
 * The router that the public transforms share. Not part of the API: it may change in any release.
 */
@Internal
@NullMarked
package dev.latecomer.route.internal;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
