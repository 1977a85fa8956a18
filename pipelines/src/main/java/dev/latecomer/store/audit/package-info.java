/** Reading the audit. */
@Internal
@NullMarked
package dev.latecomer.store.audit;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
