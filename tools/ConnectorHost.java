import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.doris.spark.client.DorisFrontendClient;
import org.apache.doris.spark.client.write.StreamLoadProcessor;
import org.apache.doris.spark.config.DorisConfig;
import org.apache.doris.spark.util.SchemaConvertors;
import org.apache.spark.TaskContext$;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Drives the classes with which Doris's connector for Spark loads rows, as a Spark task would.
 *
 * <p>A command is followed by the connector's options, each as key=value.
 */
public final class ConnectorHost {
  private static final StructType SCHEMA =
      new StructType()
          .add("id", DataTypes.LongType)
          .add("name", DataTypes.StringType)
          .add("price", DataTypes.createDecimalType(20, 2))
          .add("day", DataTypes.DateType)
          .add("at", DataTypes.TimestampType);

  private ConnectorHost() {}

  public static void main(String[] arguments) throws IOException {
    TaskContext$.MODULE$.setTaskContext(TaskContext$.MODULE$.empty());
    Commands.serve(ConnectorHost::run);
  }

  private static Object run(List<String> words) throws Exception {
    Map<String, String> options = new HashMap<>();
    for (String option : words.subList(2, words.size())) {
      options.put(option.split("=", 2)[0], option.split("=", 2)[1]);
    }
    DorisConfig config = DorisConfig.fromMap(options, false);
    String argument = words.get(1);
    if (words.get(0).equals("types")) {
      return typesOf(argument.split("\\."), config);
    }
    StreamLoadProcessor processor = new StreamLoadProcessor(config, SCHEMA);
    try {
      switch (words.get(0)) {
        case "commit" -> processor.commit(argument);
        case "abort" -> processor.abort(argument);
        default -> {
          for (int number = 0; number < Integer.parseInt(argument); number++) {
            processor.load(row(number));
          }
          String transaction = processor.stop();
          // That is how the connector tells a task that its load has failed.
          if (Thread.interrupted()) {
            throw new InterruptedException("The load has failed");
          }
          return transaction;
        }
      }
      return "";
    } finally {
      processor.close();
    }
  }

  /** The table's columns, with the types that the connector gives them in Spark. */
  private static String typesOf(String[] name, DorisConfig config) throws Exception {
    List<String> columns = new ArrayList<>();
    for (var field :
        new DorisFrontendClient(config).getTableSchema(name[0], name[1]).getProperties()) {
      var type =
          SchemaConvertors.toCatalystType(field.getType(), field.getPrecision(), field.getScale());
      columns.add(field.getName() + ":" + type.simpleString());
    }
    return String.join(" ", columns);
  }

  /** Its day is so many days after 1970 began, and its time so many hours. */
  private static InternalRow row(int number) {
    byte[] name = ("é" + number).getBytes(StandardCharsets.UTF_8);
    return new GenericInternalRow(
        new Object[] {
          (long) number,
          number % 3 == 0 ? null : UTF8String.fromBytes(name),
          Decimal.apply(BigDecimal.valueOf(number, 2), 20, 2),
          number,
          number * 3_600_000_000L
        });
  }
}
