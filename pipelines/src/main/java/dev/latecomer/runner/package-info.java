/** Starting, watching and stopping a pipeline on each of the runners. */
@NullMarked
package dev.latecomer.runner;

import org.jspecify.annotations.NullMarked;
