/** Options as users type them, and the checked description of a job that they add up to. */
@NullMarked
package dev.latecomer.config;

import org.jspecify.annotations.NullMarked;
