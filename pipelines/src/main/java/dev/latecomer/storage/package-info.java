/** The storage seam: listing, publishing and locking files, found by the URL's scheme. */
@Internal
@NullMarked
package dev.latecomer.storage;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
