package dev.latecomer.lake;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;

/**
 * Writes Avro with its own library, from records in Avro's JSON encoding. Single quotes stand for
 * double ones.
 */
record Avro(Schema schema) {
  static Avro ofFields(String fields) {
    return new Avro(
        new Schema.Parser()
            .parse(
                ("{'type':'record','name':'Sale','fields':[" + fields + "]}").replace('\'', '"')));
  }

  private Object datum(String json) throws IOException {
    return new GenericDatumReader<>(schema)
        .read(null, DecoderFactory.get().jsonDecoder(schema, json.replace('\'', '"')));
  }

  /** Its blocks are small, so that there are many. */
  byte[] file(String codec, List<String> records) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var writer =
        new DataFileWriter<>(new GenericDatumWriter<>(schema))
            .setCodec(CodecFactory.fromString(codec))
            .setSyncInterval(500)
            .create(schema, bytes)) {
      for (String record : records) {
        writer.append(datum(record));
      }
    }
    return bytes.toByteArray();
  }

  byte[] message(int schemaId, String record) throws IOException {
    var bytes = new ByteArrayOutputStream();
    bytes.write(ByteBuffer.allocate(5).put((byte) 0).putInt(schemaId).array());
    BinaryEncoder encoder = EncoderFactory.get().directBinaryEncoder(bytes, null);
    new GenericDatumWriter<>(schema).write(datum(record), encoder);
    return bytes.toByteArray();
  }

  /** A decimal's digits, as that encoding spells bytes. */
  static String digits(BigDecimal number) {
    return "'"
        + HexFormat.of().withPrefix("\\u00").formatHex(number.unscaledValue().toByteArray())
        + "'";
  }
}
