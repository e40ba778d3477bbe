#pragma once

#include <memory>

namespace arrow::flight {
class ServerCallContext;
}  // namespace arrow::flight

namespace tarn {
struct TlsOptions;
}  // namespace tarn

namespace tarn::flight_sql {

class Call;
class Clients;

/// Serves connections that others have accepted. Thread-safe. The destructor cancels all calls, and
/// waits for them.
class GrpcServer {
 public:
  /// `clients` must outlive it. `tls` may be null.
  static std::unique_ptr<GrpcServer> start(Clients& clients, const TlsOptions* tls);
  virtual ~GrpcServer() = default;

  /// Takes over the descriptor.
  virtual void adopt(int descriptor, bool isEncrypted) = 0;
};

/// Every call that reaches the service has one.
Call& callOf(const arrow::flight::ServerCallContext& context);

}  // namespace tarn::flight_sql
