/** Aggregates in which a record can be amended, moved or withdrawn. */
@NullMarked
package dev.latecomer.amend;

import org.jspecify.annotations.NullMarked;
