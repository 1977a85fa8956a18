package dev.latecomer.format;

/** One record to a line. */
final class LineSplitter implements Splitter {
  @Override
  public boolean find(byte[] buffer, int from, int limit, boolean isAll, Extent found) {
    int end = Bytes.lineEnd(buffer, from, limit);
    int first = from;
    while (first < end && (buffer[first] == ' ' || buffer[first] == '\t')) {
      first++;
    }
    found.isBlank = first == end;
    found.spansLines = false;
    return found.endLineAt(buffer, from, end, limit, isAll);
  }
}
