package dev.latecomer.columnar;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.CustomCoder;
import org.apache.beam.sdk.util.VarInt;

/** A coder that hands a runner one run of bytes for each value. */
public final class BinaryCoder<T> extends CustomCoder<T> {
  private static final long serialVersionUID = 1L;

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
    ByteWriter bytes = new ByteWriter(form.likelySize(value));
    form.write(value, bytes);
    VarInt.encode(bytes.size(), out);
    out.write(bytes.array(), 0, bytes.size());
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
