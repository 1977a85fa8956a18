package dev.latecomer.ledger;

import dev.latecomer.problem.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The differences found, of which only the first few are worth reading. */
final class Gaps {
  private static final int SHOWN = 20;

  private final List<String> shown = new ArrayList<>();
  private long more;

  void add(String gap) {
    if (shown.size() < SHOWN) {
      shown.add(Words.harmless(gap));
    } else {
      more++;
    }
  }

  List<String> all() {
    return more == 0
        ? shown
        : Stream.concat(shown.stream(), Stream.of("and " + Words.count(more, "more gap"))).toList();
  }
}
