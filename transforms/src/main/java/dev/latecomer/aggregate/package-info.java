/** Windowed combining that corrects its results and audits what it cannot count. */
@NullMarked
package dev.latecomer.aggregate;

import org.jspecify.annotations.NullMarked;
