/** The proof that every record read was either counted or audited. */
@Internal
@NullMarked
package dev.latecomer.ledger;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
