/** Measuring lateness, and predicting what each setting would make of it. */
@NullMarked
package dev.latecomer.profile;

import org.jspecify.annotations.NullMarked;
