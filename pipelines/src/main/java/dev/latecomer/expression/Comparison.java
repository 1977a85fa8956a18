package dev.latecomer.expression;

import dev.latecomer.columnar.DecimalColumn;
import dev.latecomer.columnar.Rows;
import dev.latecomer.columnar.TextSlices;
import java.util.Arrays;

/** Compares two values of one type. Texts are in order of their code points. */
final class Comparison {
  private final Term left;
  private final Term right;
  private final Evaluator evaluator;
  private final byte[] out;

  /** The truth where the left is less, equal and greater. */
  private final byte[] outcomes;

  private final boolean isOrdering;

  Comparison(Term term, Evaluator evaluator, byte[] out) {
    this.left = term.args.get(0);
    this.right = term.args.get(1);
    this.evaluator = evaluator;
    this.out = out;
    this.outcomes =
        new byte[] {
          Truth.of(term.text.contains("<")),
          Truth.of(term.text.contains("=")),
          Truth.of(term.text.contains(">"))
        };
    this.isOrdering = outcomes[0] != outcomes[2];
  }

  Node<byte[]> node() {
    if (!left.type().isText()) {
      Node<DecimalColumn> one = evaluator.number(left.castTo(Type.NUMBER));
      Node<DecimalColumn> other = evaluator.number(right.castTo(Type.NUMBER));
      return rows -> numbers(one.evaluate(rows), other.evaluate(rows), rows);
    }
    Node<TextSlices> one = evaluator.text(left);
    Node<TextSlices> other = evaluator.text(right);
    return left.type() == Type.INPUT
        ? inputs(one, other)
        : rows -> texts(one.evaluate(rows), other.evaluate(rows), rows);
  }

  private byte[] numbers(DecimalColumn one, DecimalColumn other, int[] rows) {
    for (int row : rows) {
      out[row] =
          one.isNull(row) || other.isNull(row)
              ? Truth.UNKNOWN
              : outcomes[one.compare(row, other, row) + 1];
    }
    return out;
  }

  private byte[] texts(TextSlices one, TextSlices other, int[] rows) {
    for (int row : rows) {
      if (one.isNull(row) || other.isNull(row)) {
        out[row] = Truth.UNKNOWN;
      } else if (!isOrdering && one.length(row) != other.length(row)) {
        out[row] = outcomes[0];
      } else {
        out[row] =
            outcomes[
                Integer.signum(
                        Arrays.compareUnsigned(
                            one.buffer(row),
                            one.start(row),
                            one.end(row),
                            other.buffer(row),
                            other.start(row),
                            other.end(row)))
                    + 1];
      }
    }
    return out;
  }

  /** Nothing says what two fields of the input are. As text, 9 would be more than 10. */
  private Node<byte[]> inputs(Node<TextSlices> leftText, Node<TextSlices> rightText) {
    DecimalColumn one = new DecimalColumn(Batch.ROWS);
    DecimalColumn other = new DecimalColumn(Batch.ROWS);
    return rows -> {
      TextSlices oneText = leftText.evaluate(rows);
      TextSlices otherText = rightText.evaluate(rows);
      texts(oneText, otherText, rows);
      evaluator.batch.numbers(left, oneText, rows, one, false);
      evaluator.batch.numbers(right, otherText, rows, other, false);
      if (isOrdering) {
        int[] mixed = Rows.filter(rows, row -> one.isNull(row) != other.isNull(row));
        evaluator.batch.numbers(left, oneText, mixed, one, true);
        evaluator.batch.numbers(right, otherText, mixed, other, true);
        numbers(one, other, mixed);
      }
      return numbers(one, other, Rows.filter(rows, row -> !one.isNull(row) && !other.isNull(row)));
    };
  }
}
