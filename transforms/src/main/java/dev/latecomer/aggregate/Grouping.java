package dev.latecomer.aggregate;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Serializable;
import java.util.Arrays;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CoderException;
import org.apache.beam.sdk.util.CoderUtils;

/**
 * Maps a key to the group that Beam keeps state and triggers for: the key itself, or one of a fixed
 * number of shards. It hashes the encoded key, which is the same in every process.
 */
record Grouping<K>(Coder<K> keyCoder, int shards) implements Serializable {
  static final int PER_KEY = 0;

  boolean isSharded() {
    return shards != PER_KEY;
  }

  /** A stand-in for the key with true equality, which a key such as a byte array lacks. */
  Object identity(K key) {
    return keyCoder.structuralValue(key);
  }

  String groupOf(K key) {
    try {
      byte[] encoded = CoderUtils.encodeToByteArray(keyCoder, key);
      if (!isSharded()) {
        return new String(encoded, ISO_8859_1);
      }
      return Integer.toString(((Arrays.hashCode(encoded) * 0x9E3779B9) >>> 8) % shards);
    } catch (CoderException e) {
      throw new IllegalArgumentException("A key cannot be encoded with " + keyCoder, e);
    }
  }
}
