package scanners;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Has no rows, and one column, whose name is in a file of its jar. */
public class Resource extends Squares {
  @Override
  public Schema describe(Map<String, String> properties) {
    try (InputStream name = Resource.class.getResource("/column.txt").openStream()) {
      return new Schema(List.of(
          Field.nullable(new String(name.readAllBytes(), UTF_8), MinorType.BIGINT.getType())));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
