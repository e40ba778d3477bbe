// The tarn executable.
#include <csignal>
#include <cstdio>
#include <variant>

#include <fmt/format.h>
#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)
#include <mimalloc-new-delete.h>
#endif

#include "app/command_line.h"
#include "app/flag_files.h"
#include "app/serve_command.h"
#include "app/sql_command.h"
#include "base/error.h"
#include "base/overloaded.h"
#include "meta/postgres_store.h"

namespace {

void tuneAllocator() {
#ifdef MIMALLOC_NEW_DELETE_H
  // A query frees and takes the same amounts again and again, and to fault a page back in costs
  // more than to fill it. So freed pages stay with the process for this long.
  constexpr long kPurgeDelayMilliseconds = 3000;
  mi_option_set_default(mi_option_purge_delay, kPurgeDelayMilliseconds);
#endif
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
