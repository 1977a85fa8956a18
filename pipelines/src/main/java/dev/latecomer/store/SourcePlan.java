package dev.latecomer.store;

import dev.latecomer.format.InputFile;
import dev.latecomer.format.ValueFormats;
import java.io.Serializable;
import java.util.List;

/** What was found when a source was first looked at. */
public record SourcePlan(String name, ValueFormats formats, List<InputFile> files)
    implements Serializable {}
