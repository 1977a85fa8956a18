/**
 * Lanes: reading records in order, stamping each with its lane's watermark, and writing receipts.
 */
@NullMarked
package dev.latecomer.source;

import org.jspecify.annotations.NullMarked;
