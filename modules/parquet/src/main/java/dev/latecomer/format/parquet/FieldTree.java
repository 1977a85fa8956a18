package dev.latecomer.format.parquet;

import dev.latecomer.format.typed.RowJson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/**
 * A field of a schema, which puts one row together again from its columns.
 *
 * @param definition with {@code repetition}, its levels where it is present
 * @param firstColumn with {@code endColumn}, the columns under it
 */
record FieldTree(
    Type type,
    int definition,
    int repetition,
    int firstColumn,
    int endColumn,
    List<FieldTree> children) {
  static FieldTree of(MessageType schema) {
    return of(schema, 0, 0, 0);
  }

  private static FieldTree of(Type type, int definition, int repetition, int firstColumn) {
    List<FieldTree> children = new ArrayList<>();
    int end = type.isPrimitive() ? firstColumn + 1 : firstColumn;
    for (Type field : type.isPrimitive() ? List.<Type>of() : type.asGroupType().getFields()) {
      FieldTree child =
          of(
              field,
              definition + (field.isRepetition(Type.Repetition.REQUIRED) ? 0 : 1),
              repetition + (field.isRepetition(Type.Repetition.REPEATED) ? 1 : 0),
              end);
      if (child.endColumn > end) {
        children.add(child);
        end = child.endColumn;
      }
    }
    return new FieldTree(type, definition, repetition, firstColumn, end, children);
  }

  /** The dotted path of each value, list and map under it. */
  Stream<String> paths() {
    return children.stream()
        .flatMap(
            child ->
                child.type.isPrimitive() || child.isRepeated() || child.isContainer()
                    ? Stream.of(child.type.getName())
                    : child.paths().map(path -> child.type.getName() + "." + path));
  }

  /** Writes a row of the whole schema. */
  void write(Vector[] columns, int row, RowJson out) throws IOException {
    int[] at = new int[columns.length];
    Arrays.setAll(at, column -> columns[column].startOf(row));
    writeObject(columns, at, out);
  }

  private boolean isRepeated() {
    return type.isRepetition(Type.Repetition.REPEATED);
  }

  /** Whether it is the outer group of a list or a map. */
  private boolean isContainer() {
    return children.size() == 1
        && children.get(0).isRepeated()
        && (LogicalTypeAnnotation.listType().equals(type.getLogicalTypeAnnotation()) || isMap());
  }

  private boolean isMap() {
    LogicalTypeAnnotation logical = type.getLogicalTypeAnnotation();
    return (logical instanceof LogicalTypeAnnotation.MapLogicalTypeAnnotation
            || logical instanceof LogicalTypeAnnotation.MapKeyValueTypeAnnotation)
        && children.get(0).children.size() == 2
        && children.get(0).children.get(0).type.isPrimitive();
  }

  private void writeField(Vector[] columns, int[] at, RowJson out) throws IOException {
    if (isRepeated()) {
      out.json().writeStartArray();
      for (boolean hasItem = enter(columns, at); hasItem; hasItem = repeats(columns, at)) {
        writeValue(columns, at, out);
      }
      out.json().writeEndArray();
    } else if (enter(columns, at)) {
      writeValue(columns, at, out);
    } else {
      out.value(null);
    }
  }

  private void writeValue(Vector[] columns, int[] at, RowJson out) throws IOException {
    if (type.isPrimitive()) {
      out.value(columns[firstColumn].value(at[firstColumn]++));
    } else if (!isContainer()) {
      writeObject(columns, at, out);
    } else if (isMap()) {
      FieldTree pairs = children.get(0);
      out.json().writeStartObject();
      for (boolean hasPair = pairs.enter(columns, at);
          hasPair;
          hasPair = pairs.repeats(columns, at)) {
        out.json()
            .writeFieldName(
                RowJson.text(
                    Objects.requireNonNullElse(columns[firstColumn].value(at[firstColumn]++), "")));
        pairs.children.get(1).writeField(columns, at, out);
      }
      out.json().writeEndObject();
    } else {
      writeList(columns, at, out);
    }
  }

  /** Older writers have no group around each item, which the format's rules tell by these names. */
  private void writeList(Vector[] columns, int[] at, RowJson out) throws IOException {
    FieldTree items = children.get(0);
    String name = items.type.getName();
    if (items.children.size() != 1
        || items.children.get(0).isRepeated()
        || name.equals("array")
        || name.equals(type.getName() + "_tuple")) {
      items.writeField(columns, at, out);
      return;
    }
    out.json().writeStartArray();
    for (boolean hasItem = items.enter(columns, at);
        hasItem;
        hasItem = items.repeats(columns, at)) {
      items.children.get(0).writeField(columns, at, out);
    }
    out.json().writeEndArray();
  }

  private void writeObject(Vector[] columns, int[] at, RowJson out) throws IOException {
    out.json().writeStartObject();
    for (FieldTree child : children) {
      out.json().writeFieldName(child.type.getName());
      child.writeField(columns, at, out);
    }
    out.json().writeEndObject();
  }

  /**
   * If it is null or empty, each of its columns has one place that says so, and that is passed
   * over.
   */
  private boolean enter(Vector[] columns, int[] at) {
    boolean isPresent = columns[firstColumn].definitions[at[firstColumn]] >= definition;
    for (int column = firstColumn; !isPresent && column < endColumn; column++) {
      at[column]++;
    }
    return isPresent;
  }

  private boolean repeats(Vector[] columns, int[] at) {
    return columns[firstColumn].repetition(at[firstColumn]) == repetition;
  }
}
