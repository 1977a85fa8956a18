package dev.latecomer.format.json;

import com.fasterxml.jackson.core.JsonToken;
import dev.latecomer.columnar.Bytes;
import dev.latecomer.columnar.Original;
import dev.latecomer.format.value.Utf8View;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the members of the commonest JSON record without making a parser: one object of scalars, in
 * ASCII with no escapes. It declines all else, so Jackson alone decides what is invalid and why.
 */
final class FlatJson {
  private static final int MOST_MEMBERS = 64;
  private static final int LONGEST_RECORD = 16_384;
  private static final int LONGEST_NUMBER = 100;
  private static final int DECLINED = Integer.MAX_VALUE;

  /** For each member, where its name starts and ends, and then its value; without any quotes. */
  private final int[] places = new int[4 * MOST_MEMBERS];

  private final JsonToken[] tokens = new JsonToken[MOST_MEMBERS];
  private byte[] bytes = new byte[0];
  private int limit;

  /** The number of members, or 0 if the record is not of this form. */
  int scan(Original record) {
    bytes = record.buffer();
    limit = record.to();
    int at = afterSpaces(record.from());
    if (record.length() > LONGEST_RECORD || byteAt(at) != '{') {
      return 0;
    }
    int members = 0;
    do {
      at = member(members++, afterSpaces(at + 1));
    } while (byteAt(at) == ',' && members < MOST_MEMBERS);
    return byteAt(at) == '}' && afterSpaces(at + 1) == limit ? members : 0;
  }

  void name(int member, Utf8View view) {
    view.set(bytes, places[4 * member], places[4 * member + 1]);
  }

  void value(int member, Utf8View view) {
    view.set(bytes, places[4 * member + 2], places[4 * member + 3]);
  }

  JsonToken token(int member) {
    return tokens[member];
  }

  /**
   * A pattern from the record that was last scanned, or null. {@code members} has each wanted
   * field's member, or -1.
   */
  @Nullable Shape shape(Original record, int count, int[] members) {
    List<byte[]> literals = new ArrayList<>();
    int from = record.from();
    for (int member = 0; member < count; member++) {
      if (tokens[member] != JsonToken.VALUE_STRING && !tokens[member].isNumeric()) {
        return null;
      }
      literals.add(Arrays.copyOfRange(bytes, from, places[4 * member + 2]));
      from = places[4 * member + 3];
    }
    literals.add(Arrays.copyOfRange(bytes, from, record.to()));
    return new Shape(literals.toArray(byte[][]::new), members.clone());
  }

  /** All of a record but its values. Records from one producer mostly have the same. */
  final class Shape {
    private final byte[][] literals;
    private final int[] members;

    private Shape(byte[][] literals, int[] members) {
      this.literals = literals;
      this.members = members;
    }

    /** As {@link Fields#findPlain}. */
    int find(byte[] buffer, int from, int end, int[] bounds) {
      bytes = buffer;
      limit = Math.min(end, from + LONGEST_RECORD);
      int at = from;
      for (int member = 0; ; member++) {
        byte[] literal = literals[member];
        if (literal.length > limit - at
            || !Arrays.equals(literal, 0, literal.length, buffer, at, at + literal.length)) {
          return -1;
        }
        at += literal.length;
        if (member + 1 == literals.length) {
          break;
        }
        places[4 * member + 2] = at;
        at =
            literal[literal.length - 1] == '"'
                ? Bytes.plainTextEnd(buffer, at, limit)
                : numberEnd(at);
        places[4 * member + 3] = at;
      }
      for (int field = 0; field < members.length; field++) {
        bounds[2 * field] = members[field] < 0 ? from : places[4 * members[field] + 2];
        bounds[2 * field + 1] = members[field] < 0 ? from : places[4 * members[field] + 3];
      }
      return at;
    }
  }

  private int member(int index, int from) {
    int nameEnd = closingQuote(from);
    int colon = nameEnd == DECLINED ? DECLINED : afterSpaces(nameEnd + 1);
    if (byteAt(colon) != ':') {
      return DECLINED;
    }
    int start = afterSpaces(colon + 1);
    JsonToken token =
        switch (byteAt(start)) {
          case '"' -> JsonToken.VALUE_STRING;
          case 't' -> JsonToken.VALUE_TRUE;
          case 'f' -> JsonToken.VALUE_FALSE;
          case 'n' -> JsonToken.VALUE_NULL;
          default -> JsonToken.VALUE_NUMBER_FLOAT;
        };
    int quotes = token == JsonToken.VALUE_STRING ? 1 : 0;
    int end =
        quotes == 1
            ? closingQuote(start)
            : token.isNumeric() ? numberEnd(start) : wordEnd(start, token.asString());
    if (end == DECLINED) {
      return DECLINED;
    }
    tokens[index] = token;
    places[4 * index] = from + 1;
    places[4 * index + 1] = nameEnd;
    places[4 * index + 2] = start + quotes;
    places[4 * index + 3] = token == JsonToken.VALUE_NULL ? start : end;
    return afterSpaces(end + quotes);
  }

  private int closingQuote(int opening) {
    if (byteAt(opening) != '"') {
      return DECLINED;
    }
    int end = Bytes.plainTextEnd(bytes, opening + 1, limit);
    return byteAt(end) == '"' ? end : DECLINED;
  }

  private int numberEnd(int from) {
    int first = byteAt(from) == '-' ? from + 1 : from;
    int end = byteAt(first) == '0' ? first + 1 : digitsEnd(first);
    end = byteAt(end) == '.' ? digitsEnd(end + 1) : end;
    return end - from > LONGEST_NUMBER ? DECLINED : end;
  }

  private int digitsEnd(int from) {
    int at = from;
    while (byteAt(at) >= '0' && byteAt(at) <= '9') {
      at++;
    }
    return at == from ? DECLINED : at;
  }

  private int wordEnd(int from, String word) {
    for (int i = 0; i < word.length(); i++) {
      if (byteAt(from + i) != word.charAt(i)) {
        return DECLINED;
      }
    }
    return from + word.length();
  }

  private int afterSpaces(int from) {
    int at = from;
    while (byteAt(at) == ' ') {
      at++;
    }
    return at;
  }

  private int byteAt(int at) {
    return at < limit ? bytes[at] : 0;
  }
}
