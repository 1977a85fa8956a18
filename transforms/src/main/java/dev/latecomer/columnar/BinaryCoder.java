package dev.latecomer.columnar;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.CoderException;
import org.apache.beam.sdk.coders.CustomCoder;
import org.apache.beam.sdk.util.VarInt;
import org.jspecify.annotations.Nullable;

/** A coder that hands a runner one run of bytes for each value. */
public final class BinaryCoder<T> extends CustomCoder<T> {
  private static final long serialVersionUID = 1L;

  /** The system property that limits a value's size, for a runner that fails on a large one. */
  public static final String MOST_BYTES = "latecomer.mostValueBytes";

  /** Values up to this size are not worth a look at the property. */
  private static final int NEVER_TOO_LARGE = 64 << 10;

  private static final int LARGEST_SPARE = 1 << 20;
  private static final ThreadLocal<@Nullable ByteWriter> SPARE = new ThreadLocal<>();

  /**
   * The binary form of a type. Saved state names the class that implements it, so that is no
   * lambda.
   */
  public interface Form<T> extends Serializable {
    void write(T value, ByteWriter out);

    T read(ByteReader in);

    /** About how many bytes a value takes, so that the buffer need not grow. */
    default int likelySize(T value) {
      return 256;
    }
  }

  private final Form<T> form;

  public BinaryCoder(Form<T> form) {
    this.form = form;
  }

  @Override
  public void encode(T value, OutputStream out) throws IOException {
    // A form may use another coder, which then finds no spare buffer and makes its own.
    ByteWriter spare = SPARE.get();
    SPARE.set(null);
    int likelySize = form.likelySize(value);
    ByteWriter bytes =
        spare == null || spare.array().length < likelySize ? new ByteWriter(likelySize) : spare;
    bytes.clear();
    form.write(value, bytes);
    if (bytes.size() > NEVER_TOO_LARGE
        && bytes.size() > Integer.getInteger(MOST_BYTES, Integer.MAX_VALUE)) {
      throw new CoderException(
          "A value of "
              + bytes.size() / 1024
              + " KiB is more than this runner is safe with. Cancel the job, and run it again with"
              + " more --shards. If one key has most of the ids, migrate it to --shardBy=id; if one"
              + " row has most of the distinct values, to approxDistinct");
    }
    VarInt.encode(bytes.size(), out);
    out.write(bytes.array(), 0, bytes.size());
    SPARE.set(bytes.array().length <= LARGEST_SPARE ? bytes : spare);
  }

  @Override
  public T decode(InputStream in) throws IOException {
    return form.read(new ByteReader(ByteArrayCoder.of().decode(in)));
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof BinaryCoder<?> that && form.equals(that.form);
  }

  @Override
  public int hashCode() {
    return form.getClass().getName().hashCode();
  }
}
