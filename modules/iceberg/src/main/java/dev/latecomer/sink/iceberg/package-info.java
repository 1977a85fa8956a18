/** Iceberg tables, in a REST, JDBC or Glue catalog. */
@Internal
@NullMarked
package dev.latecomer.sink.iceberg;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
