/** Clients for AWS's services, and their failures in words. */
@Internal
@NullMarked
package dev.latecomer.aws;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
