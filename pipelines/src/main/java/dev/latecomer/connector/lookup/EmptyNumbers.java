package dev.latecomer.connector.lookup;

import static java.util.Objects.requireNonNullElse;

import dev.latecomer.config.FieldSpec;
import dev.latecomer.config.LookupSpec;
import dev.latecomer.expression.Type;
import dev.latecomer.lookup.LookupRow;
import dev.latecomer.problem.Words;
import java.util.List;
import java.util.Optional;

/** Finds the new rows of a table that lack a number which the job uses. */
final class EmptyNumbers {

  private final List<FieldSpec.Named> fields;
  private long count;
  private String first = "";

  EmptyNumbers(LookupSpec lookup) {
    this.fields = lookup.table().fields().values();
  }

  void add(LookupRow row) {
    List<String> values = requireNonNullElse(row.values(), List.of());
    for (int i = 0; i < values.size(); i++) {
      if (values.get(i).isEmpty() && fields.get(i).term().type() == Type.NUMBER) {
        first = count++ == 0 ? row.place() + " has no value in " + fields.get(i).name() : first;
        return;
      }
    }
  }

  Optional<String> warning() {
    return count == 0
        ? Optional.empty()
        : Optional.of(
            first
                + (count == 1
                    ? ""
                    : ", and " + Words.count(count - 1, "more row") + " lack a number too")
                + ". What is worked out from it is null, and adds nothing to a sum; to audit such"
                + " events, leave the row out with --where");
  }
}
