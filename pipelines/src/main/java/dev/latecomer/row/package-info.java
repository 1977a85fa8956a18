/** What a job puts out: result rows, audit records and receipts, and their JSON forms. */
@NullMarked
package dev.latecomer.row;

import org.jspecify.annotations.NullMarked;
