package dev.latecomer.version;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The records of one id, in the order in which they take effect.
 *
 * <p>A record replaces a lower version only while the windows of both are open. Otherwise it is
 * deferred, and so is every later one that would change what counts: a reconcile may have counted
 * the deferred one by then.
 *
 * <p>With sliding windows, a record is deferred in all its windows or in none.
 */
final class History<V extends Version> {
  /** The records so far that tell of one event, because each is near enough in time to another. */
  private static final class Event<V extends Version> {
    long first;
    long last;
    boolean isFrozen;
    @Nullable Entry<V> best;
    final Entry<V> newest;

    Event(Entry<V> entry) {
      Held.Summary summary = entry.summary;
      newest = entry;
      first = summary == null ? entry.record.time() : summary.first();
      last = summary == null ? first : summary.last();
      isFrozen = summary != null && summary.isFrozen();
      best = summary != null && summary.isBest() ? entry : null;
    }
  }

  final String id;
  final List<Entry<V>> entries = new ArrayList<>(1);

  /** Whether its id has had records that are no longer held, and that a new one may replace. */
  boolean isRetired;

  History(String id) {
    this.id = id;
  }

  void insert(Entry<V> entry) {
    entries.add(
        countWhile(entries, own -> Version.EARLIEST_FIRST.compare(own.record, entry.record) <= 0),
        entry);
    entry.history = this;
  }

  /** How many of its records are stamped before a watermark. */
  int countBefore(long watermark) {
    return countWhile(entries, entry -> entry.stamp < watermark);
  }

  /** How many items come before the first that fails a test which all later ones fail too. */
  static <T> int countWhile(List<T> items, Predicate<T> holds) {
    int low = 0;
    for (int high = items.size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (holds.test(items.get(middle))) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /**
   * Works out each record's fate. {@code forgetsAt} gives, for a time, the watermark from which no
   * record near it is admitted.
   */
  void replay(Rules rules, LongUnaryOperator forgetsAt) {
    Entry<V> only = entries.get(0);
    if (entries.size() == 1 && only.summary == null && !isRetired) {
      only.index = 0;
      decideAlone(only, rules.finalAt(only.windows.get(0)));
    } else {
      eventsAfter(entries.size(), rules, forgetsAt);
    }
  }

  /**
   * Puts summaries in the place of the first records, as far as the test takes them, and drops
   * those that no record can meet any more. Returns the watermark at which the next can go.
   */
  long shorten(
      Predicate<Entry<V>> isDone, long watermark, Rules rules, LongUnaryOperator forgetsAt) {
    int count = 0;
    while (count < entries.size() && isDone.test(entries.get(count))) {
      count++;
    }
    long horizon =
        count < entries.size() ? Math.min(watermark, entries.get(count).stamp) : watermark;
    long next = Long.MAX_VALUE;
    List<Event<V>> events = eventsAfter(count, rules, forgetsAt);
    entries.subList(0, count).clear();
    for (Event<V> event : events) {
      long forgotten = forgetsAt.applyAsLong(event.last);
      if (forgotten > horizon) {
        Entry<V> kept = Objects.requireNonNullElse(event.best, event.newest);
        insert(
            new Entry<>(
                new Held<>(
                    kept.record,
                    kept.windows,
                    kept.missed,
                    true,
                    new Held.Summary(event.first, event.last, event.best != null, event.isFrozen),
                    null,
                    0)));
        next = forgotten > watermark ? Math.min(next, forgotten) : next;
      } else {
        isRetired = rules.retired() != null;
      }
    }
    if (!entries.isEmpty()) {
      replay(rules, forgetsAt);
    }
    return next;
  }

  private List<Event<V>> eventsAfter(int count, Rules rules, LongUnaryOperator forgetsAt) {
    List<Event<V>> events = new ArrayList<>(1);
    boolean hasForgotten = isRetired;
    for (int i = 0; i < count; i++) {
      Entry<V> entry = entries.get(i);
      entry.index = i;
      entry.replacedBy = null;
      entry.replaces = List.of();
      entry.fate = Copies.fateOfWinner(entry.record);
      Event<V> own = new Event<>(entry);
      if (entry.summary == null) {
        if (rules.idWithin() != null) {
          hasForgotten |=
              events.removeIf(event -> forgetsAt.applyAsLong(event.last) <= entry.stamp);
        }
        own.isFrozen = hasForgotten && rules.retired() != null;
        join(own, events, rules);
      }
      events.add(own);
    }
    return events;
  }

  /**
   * Takes the events that a new record is near to out of the list and into its own, and decides its
   * fate.
   */
  private void join(Event<V> own, List<Event<V>> events, Rules rules) {
    Entry<V> entry = own.newest;
    long time = entry.record.time();

    boolean isOneEvent = rules.retired() != null;
    List<Entry<V>> rivals = new ArrayList<>(1);
    for (Iterator<Event<V>> all = events.iterator(); all.hasNext(); ) {
      Event<V> event = all.next();
      if (isOneEvent || Copies.isNear(time, event.first, event.last, rules.idWithin())) {
        all.remove();
        own.first = Math.min(own.first, event.first);
        own.last = Math.max(own.last, event.last);
        // A too-late record that reaches further back may link it to an event that is forgotten.
        own.isFrozen |= event.isFrozen || (!isOneEvent && entry.missed > 0 && time < event.first);
        Optional.ofNullable(event.best).ifPresent(rivals::add);
      }
    }
    rivals.sort(Comparator.comparing(rival -> rival.record, Copies.BEST_FIRST));
    own.best = rivals.isEmpty() ? null : rivals.get(0);
    entry.rival = own.best;
    entry.isOutranked =
        own.best != null && Copies.BEST_FIRST.compare(entry.record, own.best.record) >= 0;
    List<Entry<V>> replaced =
        rivals.stream()
            .skip(entry.isOutranked ? 1 : 0)
            .filter(rival -> rival.fate == Fate.COUNTED)
            .toList();
    boolean changesAnything = !entry.isOutranked || rivals.size() > 1;
    if (isTooLate(entry, rules.finalAt(entry.windows.get(0)))
        || (changesAnything
            && (own.isFrozen
                || replaced.stream()
                    .anyMatch(rival -> rules.finalAt(rival.windows.get(0)) <= entry.stamp)))) {
      entry.fate = Fate.DEFERRED;
      own.isFrozen |= changesAnything;
      return;
    }
    entry.replaces = replaced;
    replaced.forEach(rival -> rival.replacedBy = entry);
    if (entry.isOutranked) {
      entry.fate = Copies.fateOfLoser(entry.record, rivals.get(0).record);
    } else {
      own.best = entry;
    }
  }

  /** Works out the fate of a record that no other shares an id with. */
  static void decideAlone(Entry<?> entry, long finalAt) {
    entry.fate = isTooLate(entry, finalAt) ? Fate.DEFERRED : Copies.fateOfWinner(entry.record);
  }

  /**
   * A window that admitted it can have expired before its stamp, if the allowed lateness has been
   * shortened since.
   */
  private static boolean isTooLate(Entry<?> entry, long finalAt) {
    return entry.missed > 0 || finalAt <= entry.stamp;
  }
}
