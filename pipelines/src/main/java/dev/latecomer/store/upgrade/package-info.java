/**
 * All that is known of the formats that earlier releases wrote.
 *
 * <p>A few rules stay with the code that reads the input, because stored receipts hold only under
 * them: {@code Encodings.ofUnnotedFile}, {@code pagesEndWithFiles}, {@code labelsByValue}, {@code
 * sessionsTakeGap} and {@code versionsReachEverywhere}.
 */
@Internal
@NullMarked
package dev.latecomer.store.upgrade;

import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.NullMarked;
