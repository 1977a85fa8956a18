package dev.latecomer.job;

import dev.latecomer.row.LaneStatus;
import java.util.List;

/** News for the folder's status. */
record StatusUpdate(List<LaneStatus> lanes, long duplicates) {}
