#include "server/http/router.h"

#include <optional>
#include <ranges>
#include <utility>

#include "base/names.h"
#include "server/http/logins.h"
#include "server/listener.h"
#include "session/access/access_control.h"
#include "session/access/statement_privileges.h"
#include "session/engine.h"
#include "session/session.h"

namespace tarn::http {
namespace {

/// A site can point a name of its own at this server, and its pages then pass for the server's own.
/// On loopback, where root has no password, no such name is answered.
std::optional<Reply> refuseForeignName(const Call& call) {
  if (call.engine.access().isExposed() || isLoopback(toLowerAscii(call.request.hostName()))) {
    return std::nullopt;
  }
  return refusal(Status::Forbidden,
                 fmt::format("The Host header is '{}', and Tarn answers only to localhost or a "
                             "loopback address",
                             call.request.header("host")));
}

/// A browser would add a login that it remembers, but it also says whose page is calling.
bool comesFromOtherSite(const Request& request) {
  const std::string_view site = request.header("sec-fetch-site");
  if (!site.empty() && site != "none" && site != "same-origin") {
    return true;
  }
  // Either scheme will do, as a proxy may have taken TLS off.
  const std::string_view origin = request.header("origin");
  const std::string host(request.header("host"));
  return request.headers.contains("origin") && !equalsIgnoreCase(origin, "http://" + host) &&
         !equalsIgnoreCase(origin, "https://" + host);
}

std::optional<std::vector<std::string>> namesIn(std::string_view path, std::string_view pattern) {
  if (std::ranges::count(path, '/') != std::ranges::count(pattern, '/')) {
    return std::nullopt;
  }
  std::vector<std::string> names;
  for (const auto [part, wanted] :
       std::views::zip(std::views::split(path, '/'), std::views::split(pattern, '/'))) {
    if (std::string_view(wanted) == "*") {
      names.emplace_back(std::string_view(part));
    } else if (std::string_view(wanted) != std::string_view(part)) {
      return std::nullopt;
    }
  }
  return names;
}

bool takesMethod(const Route& route, std::string_view method) {
  return route.method == method || (route.method == "GET" && method == "HEAD");
}

/// One with the request's method, or else one with another, or else null. It fills in the names.
const Route* findRoute(Call& call) {
  const Request& request = call.request;
  const Route* found = nullptr;
  for (const auto family :
       {loadRoutes, connectorRoutes, queryRoutes, listingRoutes, monitoringRoutes, consoleRoutes}) {
    for (const Route& route : family()) {
      if (auto names = namesIn(request.unescapedPath, route.path)) {
        call.names = *std::move(names);
        found = &route;
        if (takesMethod(route, request.method)) {
          return found;
        }
      }
    }
  }
  return found;
}

HttpReply askService(const HttpService& service, const Request& request, std::string_view path,
                     StatementContext& context) {
  const std::string own(kInternalCatalog);
  const auto sees = [&](const std::string& database, const std::string& table) {
    return context.access().sees({own, database, table});
  };
  const auto requireRows = [&](const std::string& database, const std::string& table) {
    requireAllRows({own, database, table}, context);
  };
  return service.answer({.sees = sees,
                         .requireAllRows = requireRows,
                         .method = request.method,
                         .path = std::string(path),
                         .parameters = request.parameters});
}

/// A path that no route has may begin with the name of a source's service.
Reply answerByService(const Call& call) {
  const std::string_view path = call.request.path;
  const size_t nameEnd = std::min(path.find('/', 1), path.size());
  const std::string_view name = path.starts_with('/') ? path.substr(1, nameEnd - 1) : "";
  const auto& services = call.engine.extensions().httpServices;
  const auto service = services.find(name);
  if (service == services.end()) {
    return refusal(Status::NotFound, fmt::format("There is nothing at {}", path));
  }
  HttpReply reply;
  call.session.perform(
      [&](StatementContext& context) {
        reply = askService(*service->second, call.request, path.substr(nameEnd), context);
      },
      {}, fmt::format("{} {}", call.request.method, path));
  return {.status = static_cast<Status>(reply.status), .body = std::move(reply.body)};
}

void admit(const Call& call, Admission admission) {
  Identity identity = call.logins.identify(call.request);
  call.request.noteLogin();
  if (admission == Admission::User) {
    return call.session.actFor(std::move(identity));
  }
  call.session.logIn(std::move(identity), [](std::string_view /*path*/, const auto& /*receive*/) {
    throwUser(ErrorCode::NotSupported, "LOAD DATA LOCAL needs a MySQL client. Use Stream Load");
  });
}

}  // namespace

Reply route(Call call) {
  if (std::optional<Reply> refused = refuseForeignName(call)) {
    return *std::move(refused);
  }
  const Route* found = findRoute(call);
  const bool fits = found != nullptr && takesMethod(*found, call.request.method);
  const Admission admission = fits ? found->admission : Admission::Seated;
  if (admission != Admission::Anyone && comesFromOtherSite(call.request)) {
    return refusal(Status::Forbidden, "Tarn answers no request that another site's page makes");
  }
  try {
    if (admission != Admission::Anyone) {
      admit(call, admission);
    }
    if (found == nullptr) {
      return answerByService(call);
    }
    return fits ? found->answer(call)
                : refusal(Status::MethodNotAllowed,
                          fmt::format("{} takes a {}", call.request.path, found->method));
  } catch (...) {
    const Error error = currentFailure();
    const bool hasOwnWords = fits && found->fail != nullptr && error.kind() == ErrorKind::External;
    return hasOwnWords ? found->fail(call, error) : refusal(error);
  }
}

}  // namespace tarn::http
