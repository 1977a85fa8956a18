package dev.latecomer.format.json;

import dev.latecomer.columnar.Bytes;
import dev.latecomer.columnar.Original;
import dev.latecomer.format.text.Splitter;
import dev.latecomer.format.value.BadValue;
import dev.latecomer.format.value.Limits;
import dev.latecomer.problem.Words;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The items of one array inside each of a file's JSON objects, which may be of any size. Like
 * {@link JsonValueSplitter} it only matches brackets. It must start at the start of the file.
 */
final class WrapperSplitter implements Splitter {
  private static final int NEEDS_MORE = -1;
  private static final int LISTED_ARRAYS = 40;

  /** An object or array that is open. */
  private static final class Container {
    final String path;
    final boolean isArray;
    int index;
    String name = "";
    boolean expectsName;

    Container(String path, boolean isArray) {
      this.path = path;
      this.isArray = isArray;
      this.expectsName = !isArray;
    }

    String pathOfMember() {
      return (path.isEmpty() ? "" : path + ".") + (isArray ? String.valueOf(index) : name);
    }
  }

  private final @Nullable String path;
  private final @Nullable JsonFields time;
  private final Deque<Container> open = new ArrayDeque<>();
  private final Set<String> arrays = new LinkedHashSet<>();
  private final Set<String> timedArrays = new LinkedHashSet<>();
  private boolean inListOfWrappers;
  private boolean inRecords;
  private boolean hasRecords;
  private boolean isWrapperWithoutRecords;

  /**
   * With no path it only notes the arrays. With a time field it looks for that in the other arrays,
   * since a path that was guessed is right only while none of them has it.
   */
  WrapperSplitter(@Nullable String path, @Nullable String timeField) {
    this.path = path;
    this.time = timeField == null ? null : JsonFields.forLooking(List.of(timeField));
  }

  List<String> arrays() {
    return List.copyOf(arrays);
  }

  List<String> timedArrays() {
    return List.copyOf(timedArrays);
  }

  static String ambiguity(List<String> paths) {
    return "more than one array has the time field: "
        + listed(paths)
        + "; set --recordsAt to the one that holds the records";
  }

  @Override
  public void checkLast() throws BadValue {
    if (isWrapperWithoutRecords) {
      throw noRecords();
    }
  }

  @Override
  public boolean resumesAtLineEnd() {
    return false;
  }

  @Override
  public boolean find(byte[] buffer, int from, int limit, boolean isAll, Extent found)
      throws BadValue {
    isWrapperWithoutRecords = false;
    int start = from;
    while (start < limit
        && ((buffer[start] & 0xFF) <= ' '
            || (buffer[start] == ',' && (inRecords || open.isEmpty())))) {
      start++;
    }
    if (start == limit && open.isEmpty() && !inListOfWrappers) {
      return isAll && found.passOver(limit);
    }
    if (start == limit) {
      return needsMore(isAll) != NEEDS_MORE;
    }
    if (open.isEmpty()) {
      return enterWrapper(buffer, start, limit, isAll, found);
    }
    if (inRecords && buffer[start] != ']') {
      int end = JsonValueSplitter.valueEnd(buffer, start, limit);
      return (end < limit || isAll) && found.value(start, end);
    }
    int end = step(buffer, start, limit, isAll);
    if (open.isEmpty() && !hasRecords) {
      throw noRecords();
    }
    return end != NEEDS_MORE && found.passOver(end);
  }

  /** Goes up to the records at once, so that a wrapper which has none can be audited whole. */
  private boolean enterWrapper(byte[] buffer, int start, int limit, boolean isAll, Extent found)
      throws BadValue {
    if (buffer[start] == (inListOfWrappers ? ']' : '[')) {
      inListOfWrappers = !inListOfWrappers;
      return found.passOver(start + 1);
    }
    hasRecords = false;
    int at = start;
    if (buffer[start] == '{' || buffer[start] == '[') {
      do {
        int next = step(buffer, at, limit, isAll);
        if (next == NEEDS_MORE && limit - start > Limits.RECORD_BYTES / 2) {
          return found.passOver(at);
        } else if (next == NEEDS_MORE) {
          open.clear();
          return false;
        }
        at = next;
      } while (!open.isEmpty() && !inRecords);
    } else {
      int lineEnd = Bytes.lineEnd(buffer, start, limit);
      at = Math.max(start + 1, JsonValueSplitter.valueEnd(buffer, start, lineEnd));
      if (at == limit && !isAll) {
        return false;
      }
    }
    isWrapperWithoutRecords = !inRecords;
    return inRecords ? found.passOver(at) : found.value(start, at);
  }

  /** Takes in one string or sign that is not part of a record, and returns where it ends. */
  private int step(byte[] buffer, int from, int limit, boolean isAll) throws BadValue {
    int at = from;
    while (at < limit && (buffer[at] & 0xFF) <= ' ') {
      at++;
    }
    if (at == limit) {
      return needsMore(isAll);
    }
    switch (buffer[at]) {
      case '"' -> {
        return string(buffer, at, limit, isAll);
      }
      case '{', '[' -> {
        return enter(buffer, at, limit, isAll);
      }
      case '}', ']' -> {
        open.pop();
        inRecords = false;
      }
      case ',' -> {
        open.element().index++;
        open.element().expectsName = !open.element().isArray;
      }
      default -> open.element().expectsName = false;
    }
    return at + 1;
  }

  private int string(byte[] buffer, int quote, int limit, boolean isAll) throws BadValue {
    int end = quote + 1;
    while (end < limit && buffer[end] != '"') {
      end += buffer[end] == '\\' ? 2 : 1;
    }
    if (end >= limit) {
      return needsMore(isAll);
    }
    if (open.element().expectsName) {
      open.element().name = JsonFields.unquoted(buffer, quote, end + 1);
    }
    return end + 1;
  }

  private int enter(byte[] buffer, int at, int limit, boolean isAll) throws BadValue {
    Container outer = open.peek();
    boolean isArray = buffer[at] == '[';
    if (time != null && !isArray && outer != null && outer.isArray) {
      int end = JsonValueSplitter.valueEnd(buffer, at, limit);
      if (end == limit && !isAll && limit - at < Limits.RECORD_BYTES / 4) {
        return NEEDS_MORE;
      }
      time.look(new Original().of(buffer, at, end, false));
      if (time.has(0)) {
        if (path != null) {
          throw new BadValue(ambiguity(List.of(path, outer.path)));
        }
        timedArrays.add(outer.path);
        return end;
      }
    }
    if (open.size() == Limits.NESTING) {
      throw new BadValue("the JSON around the records is nested over " + Limits.NESTING + " deep");
    }
    Container inner = new Container(outer == null ? "" : outer.pathOfMember(), isArray);
    open.push(inner);
    if (isArray && outer != null && arrays.size() < LISTED_ARRAYS) {
      arrays.add(inner.path);
    }
    inRecords = isArray && inner.path.equals(path);
    hasRecords |= inRecords;
    return at + 1;
  }

  private static int needsMore(boolean isAll) throws BadValue {
    if (isAll) {
      throw new BadValue("the JSON around the records is not closed, so the file is cut short");
    }
    return NEEDS_MORE;
  }

  private BadValue noRecords() {
    return new BadValue(
        "this JSON has no array "
            + Words.quote(String.valueOf(path))
            + " for --recordsAt"
            + (arrays.isEmpty() ? "" : "; the file's arrays are " + listed(arrays())));
  }

  private static String listed(List<String> paths) {
    return paths.stream().limit(LISTED_ARRAYS).map(Words::quote).collect(Collectors.joining(", "));
  }
}
