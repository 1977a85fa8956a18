package org.example;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Takes a broker and a new topic's name, makes it with one partition, and sends six clicks. */
public final class SendClicks {
  private static final List<String> TIMES =
      List.of(
          "12:00:05",
          "12:00:40",
          "12:01:30", // Closes the minute from 12:00.
          "12:00:50", // Late.
          "12:03:20", // That minute has now expired.
          "12:00:55"); // Too late.

  private SendClicks() {}

  public static void main(String[] args) throws Exception {
    Map<String, Object> config = Map.of("bootstrap.servers", args[0]);
    try (Admin admin = Admin.create(config)) {
      // Kafka would otherwise soon delete records with such old timestamps.
      NewTopic topic = new NewTopic(args[1], 1, (short) 1).configs(Map.of("retention.ms", "-1"));
      admin.createTopics(List.of(topic)).all().get();
    }
    try (var producer =
        new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
      for (String time : TIMES) {
        long millis = Instant.parse("2024-01-01T" + time + "Z").toEpochMilli();
        producer.send(new ProducerRecord<>(args[1], 0, millis, "/home", "ada")).get();
      }
    }
  }
}
