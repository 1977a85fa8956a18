package dev.latecomer.amend;

import dev.latecomer.columnar.BinaryCoder;
import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.time.Stamped;
import dev.latecomer.version.Version;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.values.KV;
import org.jspecify.annotations.Nullable;

/**
 * A user's element, as a version of its id. Its key is the encoded one. Values are not compared, so
 * none conflicts.
 */
@Internal
public record ElementVersion<K, V>(
    Stamped<KV<K, V>> element,
    String key,
    String id,
    @Nullable BigDecimal number,
    boolean withdraws)
    implements Version {
  @Override
  public long time() {
    return element.eventMillis();
  }

  @Override
  public long stamp() {
    return element.watermarkMillis();
  }

  @Override
  public long lane() {
    return element.lane();
  }

  @Override
  public long sequence() {
    return element.sequence();
  }

  @Override
  public int digest() {
    return 0;
  }

  record Form<K, V>(Encoded<Stamped<KV<K, V>>> elements)
      implements BinaryCoder.Form<List<ElementVersion<K, V>>> {
    @Override
    public void write(List<ElementVersion<K, V>> versions, ByteWriter out) {
      out.writeLong(versions.size());
      for (ElementVersion<K, V> version : versions) {
        elements.write(version.element, out);
        List.of(version.key, version.id, Objects.toString(version.number, ""))
            .forEach(out::writeText);
        out.writeFlag(version.withdraws);
      }
    }

    @Override
    public List<ElementVersion<K, V>> read(ByteReader in) {
      return in.readAll(
          () ->
              new ElementVersion<>(
                  elements.read(in),
                  in.readText(),
                  in.readText(),
                  number(in.readText()),
                  in.readFlag()));
    }

    private static @Nullable BigDecimal number(String text) {
      return text.isEmpty() ? null : new BigDecimal(text);
    }
  }
}
