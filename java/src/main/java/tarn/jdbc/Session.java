package tarn.jdbc;

import java.sql.Connection;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import tarn.bridge.Pending;
import tarn.bridge.Refusal;
import tarn.bridge.Worker;

/**
 * One JDBC connection, for {@code src/connector/jdbc/bridged}. It does one thing at a time, and
 * after a failure it is only closed.
 */
public final class Session {
  /** Some drivers take memory for this many rows of the greatest width that the types allow. */
  private static final int FETCH_ROWS = 1024;
  private static final int PING_SECONDS = 2;

  private final Worker worker = new Worker();
  private volatile Connection connection;
  private volatile Statement statement;
  private Metadata metadata;
  private boolean inTransaction;
  private ResultReader result;
  private RowWriter writer;

  /** Comes first, and gives the mark with which the database quotes names. */
  public Pending connect(
      String jar, String checksum, String driverClass, String url, Map<String, String> properties) {
    return worker.call(() -> {
      // A driver sees only the JDK, so its libraries cannot clash with the module's.
      ClassLoader jdk = ClassLoader.getPlatformClassLoader();
      Driver driver = worker.open(jar, checksum, jdk).create(driverClass, Driver.class);
      Properties login = new Properties();
      login.putAll(properties);
      connection = driver.connect(url, login);
      if (connection == null) {
        throw new Refusal("The driver '%s' does not take this 'jdbc_url'".formatted(driverClass));
      }
      metadata = new Metadata(connection);
      return String.valueOf(connection.getMetaData().getIdentifierQuoteString());
    });
  }

  public Pending isAlive() {
    return worker.call(() -> connection.isValid(PING_SECONDS));
  }

  public Pending databases() {
    return worker.call(metadata::databases);
  }

  public Pending defaultDatabase() {
    return worker.call(metadata::defaultDatabase);
  }

  public Pending tables(String database) {
    return worker.call(() -> metadata.tables(database));
  }

  public Pending columns(String database, String table) {
    return worker.call(() -> metadata.columns(database, table));
  }

  /** {@code times} has a {@link TimeForm} for each column. */
  public Pending select(String sql, Schema schema, List<String> times) {
    return worker.run(() -> {
      // Outside a transaction, PostgreSQL's driver fetches the whole result at once.
      begin();
      statement = connection.createStatement();
      statement.setEscapeProcessing(false);
      statement.setFetchSize(FETCH_ROWS);
      result = new ResultReader(statement.executeQuery(sql), schema, TimeForm.of(times));
    });
  }

  /** Gives a batch, which may be empty, and is filled again by the next call. */
  public Pending fetch(long mostRows) {
    return worker.call(() -> result.fetch(Math.toIntExact(mostRows)));
  }

  /** Whether the batch that was fetched last ends the result. */
  public boolean hasEnded() {
    return result.hasEnded();
  }

  /** {@code sql} has a parameter for each of the columns, which are the table's. */
  public Pending prepareInsert(
      String sql, String database, String table, List<String> columns, List<String> times) {
    return worker.run(() -> {
      List<Integer> types = metadata.typesOf(database, table, columns);
      if (!begin()) {
        throw new Refusal("The database has no transactions, so Tarn does not write to it");
      }
      PreparedStatement insert = connection.prepareStatement(sql);
      statement = insert;
      writer = new RowWriter(insert, types, TimeForm.of(times));
    });
  }

  /** Closes the batch. */
  public Pending insert(VectorSchemaRoot batch) {
    return worker.run(() -> {
      try (batch) {
        writer.write(batch);
      }
    });
  }

  /** Ends an INSERT, or a result that has been read to its end. */
  public Pending commit() {
    return worker.run(() -> {
      freeResult();
      statement.close();
      statement = null;
      if (inTransaction) {
        connection.commit();
        inTransaction = false;
        connection.setAutoCommit(true);
      }
    });
  }

  /** Stops what runs, and undoes what has not been committed. */
  public void close() throws InterruptedException {
    worker.close(this::cancel, this::release, this::abort);
  }

  private boolean begin() throws SQLException {
    inTransaction = connection.getMetaData().supportsTransactions();
    if (inTransaction) {
      connection.setAutoCommit(false);
    }
    return inTransaction;
  }

  private void cancel() throws SQLException {
    Statement running = statement;
    if (running != null) {
      running.cancel();
    }
  }

  private void release() throws SQLException {
    freeResult();
    if (connection == null) {
      return;
    }
    // Without this, some drivers read the rest of the result before they close it.
    Worker.attempt(this::cancel);
    if (statement != null) {
      Worker.attempt(statement::close);
    }
    // Oracle's close() commits.
    if (inTransaction && !Worker.attempt(connection::rollback)) {
      abort();
    } else {
      connection.close();
    }
  }

  private void abort() throws SQLException {
    if (connection != null) {
      connection.abort(Runnable::run);
    }
  }

  private void freeResult() {
    if (result != null) {
      result.free();
      result = null;
    }
  }
}
