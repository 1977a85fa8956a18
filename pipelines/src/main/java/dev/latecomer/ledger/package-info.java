/** The proof that every record read was either counted or audited. */
@NullMarked
package dev.latecomer.ledger;

import org.jspecify.annotations.NullMarked;
