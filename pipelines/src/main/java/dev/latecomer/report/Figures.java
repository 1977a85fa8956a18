package dev.latecomer.report;

import dev.latecomer.row.Difference;
import dev.latecomer.row.Span;

/** Some rows, added up: as they were reported, as they are, and what reconciling would change. */
record Figures(
    Span window, Difference before, Difference now, Difference pending, boolean isFinal) {
  Figures plus(Figures other) {
    return new Figures(
        new Span(
            Math.min(window.start(), other.window.start()),
            Math.max(window.end(), other.window.end())),
        before.plus(other.before),
        now.plus(other.now),
        pending.plus(other.pending),
        isFinal && other.isFinal);
  }

  Figures in(Span other) {
    return new Figures(other, before, now, pending, isFinal);
  }

  Difference move() {
    return now.minus(before);
  }
}
