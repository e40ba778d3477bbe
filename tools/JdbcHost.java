import java.beans.Expression;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/**
 * Calls Java methods for tools/jdbc.py, so that tests can use JDBC drivers. A value is a letter for
 * its kind, and then its text. Any other object stays here, and is known by its number.
 */
final class JdbcHost implements Commands {
  private static final HexFormat HEX = HexFormat.of();

  private final List<Object> objects = new ArrayList<>();

  public static void main(String[] arguments) throws IOException {
    Commands.serve(new JdbcHost());
  }

  /** The words are an object or a class, the name of a method or "new", and its arguments. */
  @Override
  public Object run(List<String> words) throws Exception {
    Object[] arguments = new Object[words.size() - 2];
    for (int i = 0; i < arguments.length; i++) {
      arguments[i] = decode(words.get(i + 2));
    }
    return encode(new Expression(decode(words.get(0)), words.get(1), arguments).getValue());
  }

  private Object decode(String word) throws ClassNotFoundException {
    String text = word.substring(1);
    return switch (word.charAt(0)) {
      case 'n' -> null;
      case 'z' -> Boolean.valueOf(text);
      case 'i' -> Integer.valueOf(text);
      case 'l' -> Long.valueOf(text);
      case 'd' -> Double.valueOf(text);
      case 'b' -> HEX.parseHex(text);
      case 's' -> new String(HEX.parseHex(text), StandardCharsets.UTF_8);
      case 'a' -> text.split(",");
      case 'c' -> Class.forName(text);
      default -> objects.get(Integer.parseInt(text));
    };
  }

  private String encode(Object value) {
    if (value == null) {
      return "n";
    }
    if (value instanceof String text) {
      return "s" + HEX.formatHex(text.getBytes(StandardCharsets.UTF_8));
    }
    if (value instanceof byte[] bytes) {
      return "b" + HEX.formatHex(bytes);
    }
    if (value instanceof Boolean) {
      return "z" + value;
    }
    if (value instanceof Integer || value instanceof Long) {
      return "l" + value;
    }
    if (value instanceof Double || value instanceof Float) {
      return "d" + value;
    }
    objects.add(value);
    return "o" + (objects.size() - 1);
  }
}
