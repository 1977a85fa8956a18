package dev.latecomer.lane;

import dev.latecomer.store.snapshot.CutFiles;
import dev.latecomer.store.snapshot.Roster;
import dev.latecomer.store.snapshot.Snapshot;
import java.io.Serializable;
import java.util.List;

/**
 * A source's part in going on from one snapshot and coming to the next.
 *
 * @param roster that of its scope
 * @param pausesAtEnd whether its input ends only for this run
 * @param carried the files of open windows that its first reader announces before any record
 */
public record Cutting(
    CutFiles files, Roster roster, boolean pausesAtEnd, List<Snapshot.Part> carried)
    implements Serializable {}
