package dev.latecomer.measure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.latecomer.columnar.DecimalColumn;
import dev.latecomer.columnar.StampedBlock;
import dev.latecomer.columnar.TextColumn;
import org.jspecify.annotations.Nullable;

/** One aggregated field of a block. Its values are all numbers, or else all texts. */
public record Values(StampedBlock block, int field, boolean isText) {
  /** Takes a value's bytes. */
  @FunctionalInterface
  public interface BytesVisitor {
    void visit(byte[] utf8, int from, int to);
  }

  /**
   * Only for a field that is not text, which is all that an aggregator gets unless it {@linkplain
   * Aggregator#takesText takes text}.
   */
  public DecimalColumn numbers() {
    return block.events().values(field);
  }

  public boolean isNull(int row) {
    return isText ? !block.events().hasText(field, row) : numbers().isNull(row);
  }

  /** A {@code BigDecimal} or a {@code String}. */
  public @Nullable Object get(int row) {
    return block.events().value(field, row);
  }

  /** Visits bytes that tell a value from all others. As numbers, 1.0 and 1.00 are one value. */
  public void identify(int row, BytesVisitor visitor) {
    if (isText) {
      TextColumn texts = block.events().texts(field);
      visitor.visit(texts.bytes(), texts.start(row), texts.end(row));
    } else {
      byte[] utf8 =
          requireNonNull(numbers().get(row)).stripTrailingZeros().toPlainString().getBytes(UTF_8);
      visitor.visit(utf8, 0, utf8.length);
    }
  }
}
