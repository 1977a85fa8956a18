package dev.latecomer.lane;

import dev.latecomer.store.snapshot.CutFiles;
import dev.latecomer.store.snapshot.Snapshot;
import java.io.Serializable;
import java.util.List;

/**
 * A source's part in going on from one snapshot and coming to the next.
 *
 * @param lanes how many lanes its scope has
 * @param pausesAtEnd whether its input ends only for this run
 * @param carried the files of open windows that its first reader announces before any record
 */
public record Cutting(CutFiles files, int lanes, boolean pausesAtEnd, List<Snapshot.Part> carried)
    implements Serializable {}
