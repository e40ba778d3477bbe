// The tarn executable.
#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <mutex>
#include <thread>
#include <variant>

#include <fmt/format.h>
#include <pthread.h>
#include <sys/resource.h>
#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)
#include <mimalloc-new-delete.h>
#endif

#include "app/command_line.h"
#include "app/flag_files.h"
#include "app/serve_command.h"
#include "app/signals.h"
#include "app/sql_command.h"
#include "base/error.h"
#include "base/overloaded.h"
#include "meta/postgres_store.h"

namespace {

#ifdef MIMALLOC_NEW_DELETE_H
/// A query frees and takes the same amounts again and again, and to fault a page back in costs more
/// than to fill it. So freed pages stay with the process for up to this long.
constexpr std::chrono::milliseconds kPurgeDelay{3000};

void tuneAllocator() {
  mi_option_set_default(mi_option_purge_delay, kPurgeDelay.count());
}

/// Takes over the return of freed pages. mimalloc leaves that to the next thread that comes by, so
/// a statement would stall for a tenth of a second a gigabyte, and an idle server would keep them.
std::jthread startPurging() {
  // A negative delay would turn off mi_collect() too.
  mi_option_set_default(mi_option_purge_delay,
                        std::chrono::milliseconds(std::chrono::hours(1)).count());
  const tarn::BlockedSignals leftToOthers({SIGINT, SIGTERM});
  return std::jthread([](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    while (!stopped.wait_for(lock, stop, kPurgeDelay, [&] { return stop.stop_requested(); })) {
      mi_collect(/*force=*/true);
    }
  });
}
#else
void tuneAllocator() {}
std::jthread startPurging() {
  return {};
}
#endif

/// The limits on a statement's depth are set for this much. A thread would otherwise get what
/// `ulimit -s` says, and only 2 MB if that is "unlimited".
void setStackSize() {
  // ASan pads every variable.
  constexpr size_t kStackBytes = size_t{__has_feature(address_sanitizer) ? 64 : 16} << 20;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
  // This thread's grows as far as the limit of the moment.
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  limit.rlim_cur = std::clamp<rlim_t>(kStackBytes, limit.rlim_cur, limit.rlim_max);
  setrlimit(RLIMIT_STACK, &limit);
}

int runMigrate(const tarn::MigrateCommand& command) {
  fmt::println("{}", tarn::moveToPostgres(command.dataDirectory, command.metadataUrl,
                                          tarn::secretKeysIn(command.secretKeyFiles)));
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace tarn;
  tuneAllocator();
  setStackSize();
  // A file that outgrows its limit should fail one statement, not end the process.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return std::visit(Overloaded{[](const SqlCommand& command) { return runSql(command); },
                                 [](const ServeCommand& command) {
                                   const std::jthread purger = startPurging();
                                   return runServe(command);
                                 },
                                 [](const MigrateCommand& command) { return runMigrate(command); },
                                 [](const Exit& exit) { return exit.status; }},
                      parseCommandLine(argc, argv));
  } catch (...) {
    fmt::println(stderr, "tarn: {}", Error::current().what());
    return 1;
  }
}
