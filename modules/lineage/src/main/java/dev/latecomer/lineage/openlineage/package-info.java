/** Events as OpenLineage has them. */
@Internal
@NullMarked
package dev.latecomer.lineage.openlineage;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
