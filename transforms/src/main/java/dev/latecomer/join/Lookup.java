package dev.latecomer.join;

import dev.latecomer.amend.Encoded;
import java.io.Serializable;
import org.apache.beam.sdk.transforms.SerializableBiFunction;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.jspecify.annotations.Nullable;

/** A user's functions for one join. */
record Lookup<InputT, KeyT, RowT, OutputT>(
    SerializableFunction<InputT, @Nullable KeyT> keyOf,
    SerializableBiFunction<InputT, RowT, OutputT> join,
    Encoded<OutputT> outputs,
    @Nullable SerializableFunction<? super InputT, OutputT> fallback,
    @Nullable SerializableFunction<? super RowT, Boolean> deletes)
    implements Serializable {}
