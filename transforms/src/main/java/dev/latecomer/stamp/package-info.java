/** Stamps the elements of any ordered source with watermarks that are the same on every run. */
@NullMarked
package dev.latecomer.stamp;

import org.jspecify.annotations.NullMarked;
