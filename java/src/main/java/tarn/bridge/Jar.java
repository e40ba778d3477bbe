package tarn.bridge;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;

/**
 * A jar in the drivers folder, with a class loader of its own. The loader is closed once the file
 * has been replaced and its last user has left. The garbage collector would never do that, since
 * the JDK keeps every JDBC driver that has registered itself.
 */
public final class Jar {
  private record Use(Path file, ClassLoader parent) {}

  private static final Map<Use, Jar> LOADED = new HashMap<>();

  static {
    // The JDK would keep one open jar for each path. It would give a new jar the resources of the
    // one that it replaced, and closing that one's loader would cut off their streams.
    URLConnection.setDefaultUseCaches("jar", false);
  }

  private final Path file;
  private final FileTime modified;
  private final String md5;
  private final URLClassLoader loader;
  /** {@code LOADED} counts as one. Guarded by the class's lock. */
  private int users = 1;

  private Jar(Use use, FileTime modified) throws IOException, NoSuchAlgorithmException {
    this.file = use.file;
    this.modified = modified;
    MessageDigest digest = MessageDigest.getInstance("MD5");
    try (InputStream bytes = new DigestInputStream(Files.newInputStream(file), digest)) {
      bytes.transferTo(OutputStream.nullOutputStream());
    }
    md5 = HexFormat.of().formatHex(digest.digest());
    loader = new URLClassLoader(new URL[] {file.toUri().toURL()}, use.parent);
  }

  /**
   * Loads a jar once, and again when its file changes. Each call needs a {@link #release}.
   *
   * @param checksum the file's MD5, or empty
   * @param parent has the classes that the jar may use besides its own
   */
  public static Jar open(String path, String checksum, ClassLoader parent)
      throws IOException, NoSuchAlgorithmException {
    Jar jar = current(new Use(Path.of(path), parent));
    if (!checksum.isEmpty() && !checksum.equalsIgnoreCase(jar.md5)) {
      jar.release();
      throw new Refusal("The MD5 of '%s' is %s, and 'checksum' says %s".formatted(
          jar.file.getFileName(), jar.md5, checksum));
    }
    return jar;
  }

  private static synchronized Jar current(Use use) throws IOException, NoSuchAlgorithmException {
    FileTime modified = Files.getLastModifiedTime(use.file);
    Jar jar = LOADED.get(use);
    if (jar == null || !jar.modified.equals(modified)) {
      jar = new Jar(use, modified);
      Jar replaced = LOADED.put(use, jar);
      if (replaced != null) {
        replaced.release();
      }
    }
    jar.users++;
    return jar;
  }

  /** For a user that has closed all that it made of the jar's classes. */
  public void release() {
    synchronized (Jar.class) {
      if (--users == 0) {
        Worker.attempt(loader::close);
      }
    }
  }

  /** Runs none of a class's code unless it is a {@code kind}. The thread becomes this jar's. */
  public <T> T create(String name, Class<T> kind) throws ReflectiveOperationException {
    Thread.currentThread().setContextClassLoader(loader);
    try {
      Class<?> type = Class.forName(name, false, loader);
      if (!kind.isAssignableFrom(type)) {
        throw new Refusal("Class '%s' does not implement %s".formatted(name, kind.getName()));
      }
      return kind.cast(type.getConstructor().newInstance());
    } catch (ClassNotFoundException absent) {
      throw new Refusal(
          "'%s' is not a jar with the class '%s'".formatted(file.getFileName(), name));
    } catch (NoSuchMethodException | IllegalAccessException hidden) {
      throw new Refusal(
          "Class '%s' must be public, with a public constructor of no parameters".formatted(name));
    } catch (InvocationTargetException wrapper) {
      throw new Refusal("The constructor of '%s' failed".formatted(name), wrapper.getCause());
    }
  }
}
