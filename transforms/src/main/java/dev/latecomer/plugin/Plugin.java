package dev.latecomer.plugin;

/**
 * An implementation of a seam. Mark it {@code @AutoService(Plugin.class)}, and {@link Plugins}
 * finds it. It needs a public constructor with no arguments, and keeps no state.
 */
public interface Plugin {}
