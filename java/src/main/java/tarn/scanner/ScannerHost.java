package tarn.scanner;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import tarn.bridge.Batches;
import tarn.bridge.Pending;
import tarn.bridge.Refusal;
import tarn.bridge.Worker;

/** Runs one {@link JavaScanner} for {@code src/connector/java}. It is not for users. */
public final class ScannerHost {
  private final Worker worker = new Worker();
  private JavaScanner scanner;
  private Schema schema;
  private VectorSchemaRoot batch;
  private volatile Map<String, Long> counters = Map.of();

  /** Comes first, and gives the schema. */
  public Pending start(String jar, String checksum, String name, Map<String, String> properties) {
    return worker.call(() -> {
      ClassLoader module = JavaScanner.class.getClassLoader();
      scanner = worker.open(jar, checksum, module).create(name, JavaScanner.class);
      schema = Objects.requireNonNull(scanner.describe(properties), "describe() returned null");
      return schema;
    });
  }

  public Pending splits() {
    return worker.call(() -> {
      List<String> splits = List.copyOf(scanner.splits());
      closeScanner();
      return splits;
    });
  }

  public Pending open(String split, List<String> columns) {
    return worker.run(() -> {
      batch = Batches.allocate(new Schema(columns.stream().map(schema::findField).toList()));
      scanner.open(split);
    });
  }

  /** Gives the batch, or null at the end. */
  public Pending read(long mostRows) {
    return worker.call(() -> {
      batch.allocateNew();
      int rows = scanner.read(batch, Math.toIntExact(mostRows));
      counters = new TreeMap<>(Map.copyOf(scanner.counters()));
      if (rows < 0 || rows > mostRows) {
        throw new Refusal("read() returned %d, and not 0 to %d".formatted(rows, mostRows));
      }
      if (rows == 0) {
        closeScanner();
        return null;
      }
      batch.setRowCount(rows);
      return batch;
    });
  }

  public Map<String, Long> counters() {
    return counters;
  }

  public void close() throws InterruptedException {
    worker.close(worker::interrupt, this::release, () -> {});
  }

  private void release() {
    Worker.attempt(this::closeScanner);
    if (batch != null) {
      batch.close();
    }
  }

  private void closeScanner() throws Exception {
    JavaScanner closing = scanner;
    scanner = null;
    if (closing != null) {
      closing.close();
    }
  }
}
