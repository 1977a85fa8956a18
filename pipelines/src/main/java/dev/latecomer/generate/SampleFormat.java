package dev.latecomer.generate;

import java.time.Instant;
import java.util.Optional;

/** How sample events are written. Their values need no quoting. */
public record SampleFormat(
    boolean isJson, char delimiter, boolean epochTimes, boolean withId, boolean withArrival) {

  public Optional<String> header() {
    return isJson
        ? Optional.empty()
        : Optional.of(
            ("time,shop,amount" + (withId ? ",id" : "") + (withArrival ? ",arrived" : ""))
                .replace(',', delimiter));
  }

  public String line(SampleEvents.Sale sale) {
    if (isJson) {
      return "{\"time\":"
          + time(sale.timeMillis())
          + ",\"shop\":\""
          + sale.shop()
          + "\",\"amount\":"
          + sale.amount()
          + (withId ? ",\"id\":" + sale.id() : "")
          + (withArrival ? ",\"arrived\":" + time(sale.arrivalMillis()) : "")
          + "}";
    }
    return time(sale.timeMillis())
        + delimiter
        + sale.shop()
        + delimiter
        + sale.amount()
        + (withId ? "" + delimiter + sale.id() : "")
        + (withArrival ? delimiter + time(sale.arrivalMillis()) : "");
  }

  private String time(long millis) {
    return epochTimes
        ? Long.toString(millis)
        : isJson
            ? "\"" + Instant.ofEpochMilli(millis) + "\""
            : Instant.ofEpochMilli(millis).toString();
  }
}
