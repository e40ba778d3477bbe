// `./dev` bundles console/, and says in console_files.h where the results are.
#include <algorithm>
#include <array>

#include <console_files.h>

#include "server/http/logins.h"
#include "server/http/routes.h"
#include "session/session.h"

namespace tarn::http {
namespace {

constexpr unsigned char kPage[] = {
#embed TARN_CONSOLE_PAGE
};
constexpr unsigned char kScript[] = {
#embed TARN_CONSOLE_SCRIPT
};
constexpr unsigned char kStyle[] = {
#embed TARN_CONSOLE_STYLE
};
constexpr unsigned char kIcon[] = {
#embed TARN_CONSOLE_ICON
};
constexpr unsigned char kLicenses[] = {
#embed TARN_CONSOLE_LICENSES
};

struct ConsoleFile {
  std::string_view path;
  std::string_view type;
  std::span<const unsigned char> bytes;
};

constexpr auto kFiles =
    std::to_array<ConsoleFile>({{"/", "text/html", kPage},
                                {"/console/main.js", "text/javascript", kScript},
                                {"/console/main.css", "text/css", kStyle},
                                {"/console/icon.svg", "image/svg+xml", kIcon},
                                {"/console/licenses.txt", "text/plain", kLicenses}});

Reply serveFile(const Call& call) {
  const auto* file = std::ranges::find(kFiles, call.request.unescapedPath, &ConsoleFile::path);
  if (file == kFiles.end()) {
    return refusal(Status::NotFound, fmt::format("There is nothing at {}", call.request.path));
  }
  return {.body = {file->bytes.begin(), file->bytes.end()},
          .contentType = fmt::format("{}; charset=utf-8", file->type)};
}

Reply logIn(const Call& call) {
  const std::string token = call.logins.issueToken(call.session.state().identity, call.request);
  return {.body = fmt::format(R"({{"code":0,"msg":"success","data":{{"token":"{}"}}}})", token)};
}

Reply logOut(const Call& call) {
  call.logins.withdrawToken(call.request);
  return {.body = R"({"code":0,"msg":"success"})"};
}

}  // namespace

std::span<const Route> consoleRoutes() {
  using enum Admission;
  static constexpr auto kRoutes = std::to_array<Route>({{"GET", "/", Anyone, serveFile},
                                                        {"GET", "/console/*", Anyone, serveFile},
                                                        {"POST", "/api/login", User, logIn},
                                                        {"POST", "/api/logout", User, logOut}});
  return kRoutes;
}

}  // namespace tarn::http
