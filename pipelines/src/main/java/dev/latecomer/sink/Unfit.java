package dev.latecomer.sink;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.latecomer.row.Json;
import org.apache.beam.sdk.annotations.Internal;

/** Why a destination can never take a row. */
@Internal
public final class Unfit extends Exception {
  private static final long serialVersionUID = 1;

  public Unfit(String cause) {
    super(cause, null, false, false);
  }

  /** The line as a row. */
  public static ObjectNode unlessRow(String line) throws Unfit {
    try {
      if (Json.MAPPER.readTree(line) instanceof ObjectNode row) {
        return row;
      }
      throw new Unfit("the row is not a JSON object");
    } catch (JsonProcessingException e) {
      throw new Unfit("the row cannot be read as JSON: " + e.getOriginalMessage());
    }
  }

  public Refusal of(String destination, String line) {
    return new Refusal(destination, String.valueOf(getMessage()), line);
  }
}
