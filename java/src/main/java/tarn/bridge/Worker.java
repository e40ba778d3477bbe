package tarn.bridge;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * A thread on which others' code runs, one job after another. However long that code blocks, the
 * thread of Tarn's that waits for it can leave when its statement is cancelled.
 */
public final class Worker {
  /** A request to stop is lost if it comes just before the job blocks, so it is repeated. */
  private static final long STOP_INTERVAL_MILLIS = 100;
  private static final int STOP_REQUESTS = 30;
  /** What takes longer to close goes on closing in the background. */
  private static final long BUSY_PATIENCE_MILLIS = 1000;
  /** An embedded database may write its last changes as it closes, and Tarn be about to exit. */
  private static final long IDLE_PATIENCE_MILLIS = 10_000;

  /** A job without a result. */
  public interface Step {
    void run() throws Exception;
  }

  private final ExecutorService executor = Executors.newSingleThreadExecutor(Worker::daemon);
  private volatile Future<?> latest = CompletableFuture.completedFuture(null);
  /** Only the worker's thread uses it. */
  private final List<Jar> jars = new ArrayList<>();

  /** Within a job, {@link Jar#open} for as long as the worker lives. */
  public Jar open(String path, String checksum, ClassLoader parent)
      throws IOException, NoSuchAlgorithmException {
    Jar jar = Jar.open(path, checksum, parent);
    jars.add(jar);
    return jar;
  }

  public Pending call(Callable<?> job) {
    latest = executor.submit(job);
    return new Pending(latest);
  }

  public Pending run(Step step) {
    return call(() -> {
      step.run();
      return null;
    });
  }

  public void interrupt() {
    latest.cancel(true);
  }

  /**
   * Ends the worker. The steps' failures are ignored, and a second call does nothing.
   *
   * @param stop asks an unfinished job to end, from another thread
   * @param release is the last job
   * @param abandon runs on that other thread if the last job has not ended after a few seconds
   */
  public void close(Step stop, Step release, Step abandon) throws InterruptedException {
    if (executor.isShutdown()) {
      return;
    }
    long patience = latest.isDone() ? IDLE_PATIENCE_MILLIS : BUSY_PATIENCE_MILLIS;
    executor.execute(() -> attempt(release));
    executor.execute(() -> jars.forEach(Jar::release));
    executor.shutdown();
    daemon(() -> attempt(() -> hasten(stop, abandon))).start();
    executor.awaitTermination(patience, MILLISECONDS);
  }

  private void hasten(Step stop, Step abandon) throws Exception {
    for (int request = 0; request < STOP_REQUESTS; request++) {
      if (!latest.isDone()) {
        attempt(stop);
      }
      if (executor.awaitTermination(STOP_INTERVAL_MILLIS, MILLISECONDS)) {
        return;
      }
    }
    abandon.run();
  }

  /** Whether the step succeeds. For cleaning up, where nobody is left to hear why it did not. */
  public static boolean attempt(Step step) {
    try {
      step.run();
      return true;
    } catch (Exception | LinkageError failure) {
      return false;
    }
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "tarn-worker");
    thread.setDaemon(true);
    return thread;
  }
}
