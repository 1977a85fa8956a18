package dev.latecomer.join;

import dev.latecomer.amend.Encoded;
import dev.latecomer.window.WindowPolicy;
import java.util.List;
import org.apache.beam.sdk.values.PCollection;

/**
 * Admitted events and their amendments, on their way to a join or to the results.
 *
 * @param changes each list is of one event, and has its stamp as its timestamp
 */
record JoinedEvents<T>(PCollection<List<Change>> changes, Encoded<T> values, WindowPolicy policy) {}
