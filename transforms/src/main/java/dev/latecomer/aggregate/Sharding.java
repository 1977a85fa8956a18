package dev.latecomer.aggregate;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Serializable;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CoderException;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.util.CoderUtils;

/**
 * Maps a key to the group that Beam keeps state and triggers for: the key itself, or one of a fixed
 * number of shards. It hashes a string, or else the encoded key; both are the same in every
 * process.
 */
final class Sharding<K> implements Serializable {
  static final int PER_KEY = 0;

  private static final long serialVersionUID = 1;
  private static final String[] NAMES =
      IntStream.range(0, 1024).mapToObj(Integer::toString).toArray(String[]::new);

  private final Coder<K> keyCoder;
  private final int shards;
  private final boolean isText;

  Sharding(Coder<K> keyCoder, int shards) {
    this.keyCoder = keyCoder;
    this.shards = shards;
    this.isText = keyCoder instanceof StringUtf8Coder;
  }

  boolean isSharded() {
    return shards != PER_KEY;
  }

  /** A stand-in for the key with true equality, which a key such as a byte array lacks. */
  Object identity(K key) {
    return isText ? key : keyCoder.structuralValue(key);
  }

  String groupOf(K key) {
    if (!isSharded()) {
      return new String(encoded(key), ISO_8859_1);
    }
    int hash = isText ? key.hashCode() : Arrays.hashCode(encoded(key));
    int shard = ((hash * 0x9E3779B9) >>> 8) % shards;
    return shard < NAMES.length ? NAMES[shard] : Integer.toString(shard);
  }

  private byte[] encoded(K key) {
    try {
      return CoderUtils.encodeToByteArray(keyCoder, key);
    } catch (CoderException e) {
      throw new IllegalArgumentException("A key cannot be encoded with " + keyCoder, e);
    }
  }
}
