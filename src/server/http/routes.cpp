#include "server/http/routes.h"

#include <optional>

#include <simdutf.h>

#include "base/log.h"
#include "base/names.h"
#include "base/refusals.h"
#include "server/http/load_routes.h"
#include "server/listener.h"
#include "session/access/access_control.h"
#include "session/access/statement_privileges.h"
#include "session/engine.h"
#include "session/session.h"

namespace tarn::http {
namespace {

/// "example.com" of "example.com:80", and "::1" of "[::1]:80".
std::string_view hostOf(std::string_view authority) {
  return authority.starts_with('[') ? authority.substr(1, authority.find(']') - 1)
                                    : authority.substr(0, authority.find(':'));
}

/// A page of any site can make its reader's browser call loopback, and root has no password. The
/// browser then either says that a page is calling, or names a host whose address the site forged.
std::optional<Reply> refuseWebPages(const Request& request) {
  const std::string_view site = request.header("sec-fetch-site");
  if (request.headers.contains("origin") || (!site.empty() && site != "none")) {
    return refusal(Status::Forbidden, "Tarn answers no request that a web page makes");
  }
  const std::string_view host = request.header("host");
  if (!isLoopback(toLowerAscii(hostOf(host)))) {
    return refusal(Status::Forbidden,
                   fmt::format("The Host header is '{}', and Tarn answers only to localhost or a "
                               "loopback address",
                               host));
  }
  return std::nullopt;
}

/// By the Basic scheme of RFC 7617. Throws an access-denied error.
Identity logIn(const Request& request, Engine& engine) {
  constexpr std::string_view kScheme = "Basic ";
  const std::string_view header = request.header("authorization");
  if (equalsIgnoreCase(header.substr(0, kScheme.size()), kScheme)) {
    const std::string_view encoded = header.substr(kScheme.size());
    std::string login(encoded.size(), '\0');
    const simdutf::result decoded =
        simdutf::base64_to_binary(encoded.data(), encoded.size(), login.data());
    login.resize(decoded.error == simdutf::SUCCESS ? decoded.count : 0);
    if (const size_t colon = login.find(':'); colon != std::string::npos) {
      return engine.access().authenticator().byPassword(
          {login.substr(0, colon), request.clientAddress, isLoopback(request.clientAddress)},
          Secret(login.substr(colon + 1)));
    }
  }
  throwUser(ErrorCode::AccessDenied, "Log in with Basic authentication, as in: curl -u root: ...");
}

Reply dispatch(const Request& request, Engine& engine, Session& session) {
  if (std::optional<Reply> reply = answerLoadRequest(request, engine, session)) {
    return *std::move(reply);
  }
  const std::string_view path = request.path;
  const size_t nameEnd = std::min(path.find('/', 1), path.size());
  const std::string_view name = path.starts_with('/') ? path.substr(1, nameEnd - 1) : "";
  const auto& services = engine.extensions().httpServices;
  if (const auto service = services.find(name); service != services.end()) {
    HttpReply reply;
    session.perform([&](StatementContext& context) {
      const std::string own(kInternalCatalog);
      reply =
          service->second->answer({.sees =
                                       [&](const std::string& database, const std::string& table) {
                                         return context.access().sees({own, database, table});
                                       },
                                   .requireAllRows =
                                       [&](const std::string& database, const std::string& table) {
                                         requireAllRows({own, database, table}, context);
                                       },
                                   .method = request.method,
                                   .path = std::string(path.substr(nameEnd)),
                                   .parameters = request.parameters});
    });
    return {static_cast<Status>(reply.status), std::move(reply.body)};
  }
  return refusal(Status::NotFound, fmt::format("There is nothing at {}", path));
}

}  // namespace

Reply route(const Request& request, Engine& engine, Session& session) {
  if (std::optional<Reply> refused = refuseWebPages(request)) {
    return *std::move(refused);
  }
  try {
    session.logIn(logIn(request, engine));
    return dispatch(request, engine, session);
  } catch (const Disconnected&) {
    throw;
  } catch (...) {
    const Error error = Error::current();
    if (error.kind() == ErrorKind::Internal) {
      logError(fmt::format("Connection {}: {}", session.state().id, error.what()));
    }
    if (error.code() == ErrorCode::AccessDenied) {
      return refusal(Status::Unauthorized, error.what());
    }
    if (isDenial(error)) {
      return refusal(Status::Forbidden, error.what());
    }
    return refusal(error.kind() == ErrorKind::User ? Status::BadRequest : Status::InternalError,
                   error.what());
  }
}

}  // namespace tarn::http
