/**
 * SQL expressions: parsed by a library, typed here, and evaluated a column at a time.
 *
 * <p>The evaluators that exist for Java either compute in doubles or take a row at a time.
 */
@Internal
@NullMarked
package dev.latecomer.expression;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
