package org.example;

import dev.latecomer.aggregate.Result;
import dev.latecomer.testing.Expect;
import dev.latecomer.testing.Timeline;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.kafka.KafkaRecord;
import org.apache.beam.sdk.io.kafka.KafkaRecordCoder;
import org.apache.beam.sdk.io.kafka.KafkaTimestampType;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.Test;

class CountClicksTest {
  private static KafkaRecord<String, String> click(long offset, String time, String user) {
    long millis = Timeline.at(time).getMillis();
    return new KafkaRecord<>(
        "clicks",
        0,
        offset,
        millis,
        KafkaTimestampType.CREATE_TIME,
        new RecordHeaders(),
        "/home",
        user);
  }

  @Test
  void clickAfterItsMinuteExpiredIsHandedBack() {
    Pipeline pipeline = Pipeline.create();
    var coder =
        KafkaRecordCoder.of(CountClicks.CODER.getKeyCoder(), CountClicks.CODER.getValueCoder());
    var clicks =
        Create.of(click(0, "00:05", "ada"), click(1, "03:10", "bo"), click(2, "00:06", "cy"))
            .withCoder(coder);

    var counts = CountClicks.count(pipeline.apply(clicks), 1);

    Expect.exactly(
        counts.results().apply(Filter.by(Result::isFinal)),
        Expect.finalOnTime("/home", "00:00", 1L),
        Expect.finalOnTime("/home", "03:00", 1L));
    Expect.exactly(counts.tooLate(), Expect.judged("/home", "00:00", "cy"));
    pipeline.run().waitUntilFinish();
  }
}
