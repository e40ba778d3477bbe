#include "app/cluster_flags.h"

#include "app/flag_files.h"
#include "base/error.h"
#include "server/listener.h"

namespace tarn {
TransportOptions transportOptionsOf(const ClusterFlags& flags, const std::string& clientHost) {
  TransportOptions options{.listen = {flags.host.value_or(clientHost), flags.port},
                           .advertised = flags.advertised,
                           .nodeTimeout = std::chrono::seconds(flags.nodeTimeoutSeconds)};
  const std::string& host = options.listen.host;
  if (!NodeAddress::parse(options.listen.toString())) {
    throwUser(ErrorCode::WrongArguments, "'{}' is neither a host's name nor an IP address", host);
  }
  if (flags.secretFile) {
    options.credentials.secret = Secret(contentsOf(*flags.secretFile, "--cluster-secret-file"));
  } else if (!isLoopback(host)) {
    throwUser(ErrorCode::AccessDenied,
              "Cannot listen for other nodes on '{}' without --cluster-secret-file: anyone could "
              "then run queries here",
              host);
  }
  if (!flags.advertised && isWildcard(host)) {
    throwUser(ErrorCode::WrongArguments,
              "Other nodes cannot dial '{}'. Tell them what to dial with --advertise-address",
              host);
  }
  if (flags.tlsCertificate) {
    options.tls = {.certificate = contentsOf(*flags.tlsCertificate, "--cluster-tls-cert"),
                   .key = Secret(contentsOf(flags.tlsKey.value(), "--cluster-tls-key")),
                   .authority = contentsOf(flags.tlsAuthority.value(), "--cluster-tls-ca")};
  }
  return options;
}

}  // namespace tarn
