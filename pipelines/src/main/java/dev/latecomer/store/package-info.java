/**
 * The job's folder: what is in it, how it is written safely, and how it is read back in bounded
 * memory.
 */
@NullMarked
package dev.latecomer.store;

import org.jspecify.annotations.NullMarked;
