package dev.latecomer.connector;

import dev.latecomer.row.Decision;
import dev.latecomer.store.SourcePlan;
import dev.latecomer.store.progress.FileNotices;
import java.util.List;
import java.util.Set;

/**
 * What an incremental run is to read of a source.
 *
 * @param plan for the job's folder to keep; it may have more lanes than before
 * @param bounded the same with an end, for this run's readers
 * @param decisions for the journal, where those readers find them
 * @param lanesWithNews the indexes of the lanes that have something to read
 * @param description what that is, in words
 */
public record Increment(
    SourcePlan plan,
    SourcePlan bounded,
    List<Decision> decisions,
    Set<Integer> lanesWithNews,
    String description,
    List<FileNotices.Notice> notices) {}
