/** Self-contained HTML pages, and the tables that they share with the terminal. */
@NullMarked
package dev.latecomer.report;

import org.jspecify.annotations.NullMarked;
