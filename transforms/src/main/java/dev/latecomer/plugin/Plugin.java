package dev.latecomer.plugin;

/**
 * An implementation of a seam. Mark it {@code @AutoService(Plugin.class)}, and {@link Plugins}
 * finds it. It needs a public constructor with no arguments, and keeps no state.
 *
 * <p>Touch the classes of a client or an engine only inside methods, and run {@code mvn clean}
 * after renaming a plugin. A heavy one goes in {@code modules/}, and gets a line in {@code
 * OptionalModule}.
 */
public interface Plugin {}
