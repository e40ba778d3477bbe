#include "app/client_ports.h"

#include <algorithm>
#include <array>
#include <climits>

#include <unistd.h>

#include "app/flag_files.h"
#include "base/log.h"
#include "session/access/access_control.h"
#include "session/jobs.h"
#include "session/load/load_logs.h"
#include "session/schedule/job_scheduler.h"

namespace tarn {
namespace {

/// A port that a server can do without.
struct UsualPort {
  std::string_view protocol;
  std::string_view flag;
  uint16_t number;
};

constexpr UsualPort kHttpPort{"HTTP", "--http-port", 8030};
constexpr UsualPort kFlightPort{"Flight SQL", "--flight-port", 8070};

std::optional<TlsContext> tlsOf(const ServeCommand& command) {
  if (!command.tlsCertificate) {
    return std::nullopt;
  }
  return std::make_optional<TlsContext>(
      TlsOptions{.certificates = contentsOf(*command.tlsCertificate, "--tls-cert"),
                 .key = Secret(contentsOf(command.tlsKey.value(), "--tls-key")),
                 .isRequired = command.requiresTls});
}

/// What clients can dial, as they cannot "0.0.0.0".
std::string dialledHost(const ServeCommand& command) {
  if (!isWildcard(command.host)) {
    return command.host;
  }
  if (command.cluster.advertised) {
    return command.cluster.advertised->host;
  }
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), HOST_NAME_MAX);
  return name.data();
}

void giveRootFirstPassword(const std::filesystem::path& file, AccessControl& access) {
  const Secret password(contentsOf(file, "--root-password-file"));
  if (access.authenticator().rootHasPassword()) {
    logInfo("Root has a password, so --root-password-file is not used");
    return;
  }
  const PasswordRecord record = access.authenticator().recordOf(password);
  access.store().alter(kRootAccount, [&](GranteeRecord& root) {
    // Another frontend may have been quicker.
    if (root.password.saltedHash.empty()) {
      root.password = record;
    }
  });
  logInfo("Root now has the password in --root-password-file");
}

void checkExposure(const ServeCommand& command, AccessControl& access) {
  if (!access.isExposed()) {
    return;
  }
  if (!access.authenticator().rootHasPassword()) {
    throwUser(ErrorCode::AccessDenied,
              "Cannot listen on '{}', which is not a loopback address, while the user root has no "
              "password. Give it one with --root-password-file FILE, or from loopback with ALTER "
              "USER root IDENTIFIED BY '...'",
              command.host);
  }
  if (!command.requiresTls) {
    logInfo(fmt::format(
        "Warning: other machines can connect without TLS, and their passwords and rows then cross "
        "the network unencrypted. Add {}--require-tls",
        command.tlsCertificate ? "" : "--tls-cert, --tls-key and "));
  }
}

std::unique_ptr<Listener> listenIfFree(const UsualPort& usual, std::optional<uint16_t> asked,
                                       ListenerOptions options, Protocol& protocol) {
  options.port = asked.value_or(usual.number);
  try {
    return std::make_unique<Listener>(options, protocol);
  } catch (const Error& error) {
    if (asked) {
      throw;
    }
    logError(fmt::format("Going on without {}. {}. Choose another {}", usual.protocol, error.what(),
                         usual.flag));
    return nullptr;
  }
}

uint16_t portOf(const std::unique_ptr<Listener>& listener) {
  return listener ? listener->port() : 0;
}

void openFor(std::string_view protocol, const std::unique_ptr<Listener>& listener) {
  if (listener) {
    listener->open();
    logInfo(fmt::format("Listening for {} clients on {}", protocol, listener->endpoint()));
  }
}

}  // namespace

ClientPorts::ClientPorts(const ServeCommand& command, Engine& engine)
    : engine_(engine),
      host_(dialledHost(command)),
      tls_(tlsOf(command)),
      mysqlProtocol_(engine),
      httpProtocol_(engine),
      flightProtocol_(engine, tls_ ? &tls_->options() : nullptr, command.maxConnections) {
  if (command.rootPasswordFile) {
    giveRootFirstPassword(*command.rootPasswordFile, engine.access());
  }
  checkExposure(command, engine.access());

  ListenerOptions options{.host = command.host,
                          .port = command.mysqlPort,
                          .maxConnections = command.maxConnections,
                          .tls = tls_ ? &*tls_ : nullptr,
                          .demandsLogin = true};
  mysql_ = std::make_unique<Listener>(options, mysqlProtocol_);
  flight_ = listenIfFree(kFlightPort, command.flightPort, options, flightProtocol_);
  options.startsTls = true;
  options.demandsLogin = false;
  http_ = listenIfFree(kHttpPort, command.httpPort, options, httpProtocol_);
}

ServerRole ClientPorts::role() const {
  return {.host = host_,
          .mysqlPort = portOf(mysql_),
          .httpPort = portOf(http_),
          .flightPort = portOf(flight_)};
}

void ClientPorts::open() {
  if (http_) {
    engine_.loadLogs().serveAt(fmt::format("{}://{}", tls_ ? "https" : "http",
                                           NodeAddress{host_, http_->port()}.toString()));
  }
  openFor(kHttpPort.protocol, http_);
  openFor(kFlightPort.protocol, flight_);
  openFor("MySQL", mysql_);
}

void ClientPorts::drain() {
  engine_.scheduler().drain();
  flightProtocol_.drain();
  for (Listener* listener : {mysql_.get(), http_.get(), flight_.get()}) {
    if (listener != nullptr) {
      listener->drain();
    }
  }
}

bool ClientPorts::isIdle() const {
  const auto hasClients = [](const Listener* listener) {
    return listener != nullptr && listener->hasClients();
  };
  return std::ranges::none_of(std::array{mysql_.get(), http_.get(), flight_.get()}, hasClients) &&
         engine_.scheduler().isIdle() && std::ranges::all_of(engine_.jobs().list(), &Job::hasEnded);
}

}  // namespace tarn
