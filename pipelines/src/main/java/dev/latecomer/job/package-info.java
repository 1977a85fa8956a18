/** The job: its pipeline, built from the library's transforms, and the running of it. */
@NullMarked
package dev.latecomer.job;

import org.jspecify.annotations.NullMarked;
