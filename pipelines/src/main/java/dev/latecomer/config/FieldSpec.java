package dev.latecomer.config;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The fields that a source's records are read for, under the names that the source gives them. */
public record FieldSpec(
    String time, @Nullable String arrival, List<String> keys, List<String> ids, List<String> values)
    implements Serializable {

  /** The time, the arrival if there is one, the keys, the ids and the values. */
  public List<String> all() {
    return Stream.of(arrival == null ? List.of(time) : List.of(time, arrival), keys, ids, values)
        .flatMap(List::stream)
        .toList();
  }

  public int firstKey() {
    return arrival == null ? 1 : 2;
  }

  public int firstId() {
    return firstKey() + keys.size();
  }

  public int firstValue() {
    return firstId() + ids.size();
  }

  /** The option that asked for the field at this place in {@link #all}. */
  public JobOption optionAt(int index) {
    if (index < firstKey()) {
      return index == 0 ? JobOption.TIME_FIELD : JobOption.ARRIVAL_FIELD;
    }
    return index < firstId()
        ? JobOption.KEY_FIELD
        : index < firstValue() ? JobOption.ID_FIELD : JobOption.AGGREGATE;
  }
}
