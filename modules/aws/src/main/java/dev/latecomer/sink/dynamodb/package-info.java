/** Keeps the current rows in a DynamoDB table. */
@Internal
@NullMarked
package dev.latecomer.sink.dynamodb;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
