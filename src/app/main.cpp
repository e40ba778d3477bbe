// The tarn executable.
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <variant>

#include <fmt/format.h>
#include <pthread.h>
#include <sys/resource.h>

#include "app/allocator.h"
#include "app/command_line.h"
#include "app/flag_files.h"
#include "app/serve_command.h"
#include "app/sql_command.h"
#include "base/error.h"
#include "base/overloaded.h"
#include "meta/postgres_store.h"

namespace {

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
                                 [](const ServeCommand& command) { return runServe(command); },
                                 [](const MigrateCommand& command) { return runMigrate(command); },
                                 [](const Exit& exit) { return exit.status; }},
                      parseCommandLine(argc, argv));
  } catch (...) {
    fmt::println(stderr, "tarn: {}", Error::current().what());
    return 1;
  }
}
