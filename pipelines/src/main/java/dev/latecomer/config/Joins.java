package dev.latecomer.config;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import dev.latecomer.expression.Term;
import dev.latecomer.expression.TimeUses;
import dev.latecomer.problem.Words;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * How a source's events are joined with lookup tables.
 *
 * @param matches each after those that it needs fields of
 * @param uses each use of a table's field
 * @param where the conditions of the filter that need a table
 * @param kept the fields of the input that it takes to join an event again, in order of name
 */
public record Joins(List<Match> matches, List<Term> uses, List<Term> where, List<String> kept)
    implements Serializable {
  /** The event's fields that find its row in one table. */
  public record Match(String lookup, List<FieldSpec.Named> fields, boolean mayBeMissing)
      implements Serializable {}

  /** Finds the lookups that a source's terms need. */
  static final class Finder {
    private final OptionReader options;
    private final Map<String, Map<String, String>> lookups;
    private final List<Match> matches = new ArrayList<>();
    private final List<Term> uses = new ArrayList<>();
    private final Set<String> kept = new LinkedHashSet<>();

    /** The lookups whose matches are being read, outermost first. */
    private final List<String> open = new ArrayList<>();

    Finder(OptionReader options) {
      this.options = options;
      this.lookups = options.lookups();
    }

    /** Whether it is a field of a table, and not of the input. */
    boolean isOfTable(Term field) {
      return field.name().contains(".") && lookups.containsKey(lookupOf(field));
    }

    boolean needsTable(Term term) {
      return term.fields().anyMatch(this::isOfTable);
    }

    /** Notes a mistake for each of these that needs a table. */
    void refuse(Stream<FieldSpec.Named> fields, JobOption option) {
      fields
          .filter(field -> needsTable(field.term()))
          .forEach(
              field ->
                  options.problem(
                      "%s=%s needs a lookup, and a table may change after a record is read; use fields of the input"
                          .formatted(option.flag(), Words.harmless(field.name()))));
    }

    /**
     * Two fields are put in order by what each file writes, which a table's stored rows no longer
     * tell.
     */
    void refuseUntypedOrder(List<Term> terms) {
      for (String field : new TimeUses(terms).orderedFields()) {
        if (uses.stream().map(Term::name).anyMatch(field::equals)) {
          options.problem(
              "%1$s is put in order with another field, and may be a number or a time; write CAST(%1$s AS DECIMAL) or CAST(%1$s AS TIMESTAMP)"
                  .formatted(Words.harmless(field)));
        }
      }
    }

    /** {@code reader} gives a field of the event by its name and its place. */
    Joins find(
        List<Term> terms, List<Term> where, BiFunction<String, String, FieldSpec.Named> reader) {
      Stream.concat(terms.stream(), where.stream()).forEach(term -> add(term, reader));
      return new Joins(
          List.copyOf(matches),
          List.copyOf(uses),
          where,
          matches.isEmpty() ? List.of() : kept.stream().sorted().toList());
    }

    private void add(Term term, BiFunction<String, String, FieldSpec.Named> reader) {
      for (Term field : term.fields().toList()) {
        if (isOfTable(field)) {
          uses.add(field);
          match(lookupOf(field), reader);
        } else {
          kept.add(field.name());
        }
      }
    }

    private void match(String lookup, BiFunction<String, String, FieldSpec.Named> reader) {
      String flag = "--" + LookupSpec.PREFIX + lookup + ".";
      if (open.contains(lookup)) {
        options.problem(
            "these lookups depend on each other in a circle: %s -> %s; let %smatch name fields of the input"
                .formatted(
                    String.join(" -> ", open.subList(open.indexOf(lookup), open.size())),
                    lookup,
                    flag));
        return;
      } else if (matches.stream().anyMatch(known -> known.lookup.equals(lookup))) {
        return;
      }
      Map<String, String> own = requireNonNull(lookups.get(lookup));
      List<String> keys = namesIn(own.getOrDefault(JobOption.KEY_FIELD.key(), ""));
      List<String> names =
          own.containsKey(LookupSpec.MATCH) ? namesIn(own.get(LookupSpec.MATCH)) : keys;
      if (!keys.isEmpty() && names.size() != keys.size()) {
        options.problem(
            "%smatch has %s and %skeyField has %d, so the keys cannot be compared; name as many in each, in the same order"
                .formatted(flag, Words.count(names.size(), "field"), flag, keys.size()));
      }
      List<FieldSpec.Named> fields =
          names.stream().map(name -> reader.apply(name, flag + LookupSpec.MATCH)).toList();
      open.add(lookup);
      fields.forEach(field -> add(field.term(), reader));
      open.remove(lookup);
      matches.add(new Match(lookup, fields, LookupSpec.mayBeMissing(own)));
    }

    private static List<String> namesIn(String list) {
      return Splitter.on(',').trimResults().omitEmptyStrings().splitToList(list);
    }
  }

  public boolean isEmpty() {
    return matches.isEmpty();
  }

  /** The tables' fields that are used, as NAME.FIELD. */
  public List<String> fields() {
    return uses.stream().map(Term::name).distinct().toList();
  }

  Stream<Term> usesOf(String lookup) {
    return uses.stream().filter(use -> lookupOf(use).equals(lookup));
  }

  /** Whether a table bears on a term. */
  boolean bearsOn(Term term) {
    return term.fieldNames().anyMatch(fields()::contains);
  }

  private static String lookupOf(Term field) {
    return field.name().substring(0, field.name().indexOf('.'));
  }

  static String fieldOf(Term use) {
    return use.name().substring(use.name().indexOf('.') + 1);
  }
}
