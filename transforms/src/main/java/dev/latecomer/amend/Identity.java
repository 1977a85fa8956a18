package dev.latecomer.amend;

import dev.latecomer.time.Stamped;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.Objects;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.values.KV;
import org.jspecify.annotations.Nullable;

/** How a user's values name their ids and versions. */
record Identity<V>(
    SerializableFunction<? super V, @Nullable String> idOf,
    @Nullable SerializableFunction<? super V, Long> versionOf,
    @Nullable SerializableFunction<? super V, Boolean> withdraws,
    @Nullable Long idWithin)
    implements Serializable {
  <K> ElementVersion<K, V> of(Stamped<KV<K, V>> element, Encoded<K> keys) {
    V value = element.value().getValue();
    return new ElementVersion<>(
        element,
        keys.textOf(element.value().getKey()),
        Objects.requireNonNullElse(idOf.apply(value), ""),
        versionOf == null ? null : BigDecimal.valueOf(versionOf.apply(value)),
        withdraws != null && withdraws.apply(value));
  }
}
