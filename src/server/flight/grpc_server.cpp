#include "server/flight/grpc_server.h"

#include <filesystem>
#include <utility>

#include <arrow/flight/server.h>
#include <arrow/flight/server_middleware.h>
#include <arrow/util/uri.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>
#include <unistd.h>

#include "base/random_bytes.h"
#include "server/flight/client_session.h"
#include "server/flight/clients.h"
#include "server/flight/sql_service.h"
#include "server/flight/statuses.h"
#include "server/tls.h"

namespace tarn::flight_sql {
namespace {

using arrow::flight::FlightMethod;
using arrow::flight::ServerCallContext;
using grpc::experimental::PassiveListener;

constexpr const char* kAdmission = "admission";
constexpr int kCallsPerConnection = 32;
/// A call has a thread. A session needs one for a statement, and one to cancel it.
constexpr int kThreadsPerSession = 2;
/// What gRPC may hold of all the requests that are arriving.
constexpr size_t kRequestMemory = size_t{1} << 30;
/// For all that a client streams in one call.
constexpr std::chrono::seconds kUploadTime(60);
/// Clients connect again by themselves, and their sessions last.
constexpr std::chrono::milliseconds kIdleConnectionTime = std::chrono::hours(1);

/// Lasts as long as its call, and tells the client its token.
class Admission final : public arrow::flight::ServerMiddleware {
 public:
  explicit Admission(std::unique_ptr<Call> call)
      : header_("Bearer " + call->session().token()), call_(std::move(call)) {}

  Call& call() const { return *call_; }

  std::string name() const override { return kAdmission; }
  void SendingHeaders(arrow::flight::AddCallHeaders* headers) override {
    headers->AddHeader("authorization", header_);
  }
  void CallCompleted(const arrow::Status& /*status*/) override { call_.reset(); }

 private:
  const std::string header_;
  std::unique_ptr<Call> call_;
};

/// A peer is named as in "ipv4:127.0.0.1:5000" or "ipv6:%5B::1%5D:5000".
Clients::Request requestOf(FlightMethod method, const ServerCallContext& context) {
  const std::string peer = arrow::util::UriUnescape(context.peer());
  const size_t hostStart = peer.find_first_not_of('[', peer.find(':') + 1);
  const size_t portStart = peer.rfind(':') + 1;
  const size_t hostEnd = std::min(peer.find(']'), portStart - 1);
  const auto header = context.incoming_headers().find("authorization");
  return {.address = peer.substr(hostStart, hostEnd - hostStart),
          .port = static_cast<uint16_t>(std::stoi(peer.substr(portStart))),
          .authorization = header == context.incoming_headers().end() ? "" : header->second,
          .isHandshake = method == FlightMethod::Handshake,
          .beginsWork = method != FlightMethod::DoGet && method != FlightMethod::DoAction,
          .isCancelled = [&context] { return context.is_cancelled(); }};
}

/// It refuses a stranger before anything waits for it, so a stranger never holds a thread.
class Gate final : public arrow::flight::ServerMiddlewareFactory {
 public:
  explicit Gate(Clients& clients) : clients_(clients) {}

  arrow::Status StartCall(const arrow::flight::CallInfo& info, const ServerCallContext& context,
                          std::shared_ptr<arrow::flight::ServerMiddleware>* admission) override {
    return guarded([&] {
      std::unique_ptr<Call> call = clients_.admit(requestOf(info.method, context));
      if (info.method == FlightMethod::DoPut || info.method == FlightMethod::DoExchange ||
          info.method == FlightMethod::Handshake) {
        call->awaitClient(kUploadTime);
      }
      *admission = std::make_shared<Admission>(std::move(call));
      return arrow::Status::OK();
    });
  }

 private:
  Clients& clients_;
};

/// The Gate has logged the client in by then, but Flight answers no handshake without one of these.
class Handshakes final : public arrow::flight::NoOpAuthHandler {
 public:
  arrow::Status Authenticate(const ServerCallContext& /*context*/,
                             arrow::flight::ServerAuthSender* /*outgoing*/,
                             arrow::flight::ServerAuthReader* incoming) override {
    // Arrow's own client fails if the call ends before it has closed its side.
    std::string unused;
    std::ignore = incoming->Read(&unused);
    return arrow::Status::OK();
  }
};

void setLimits(grpc::ServerBuilder& builder, size_t maxSessions) {
  grpc::ResourceQuota quota;
  quota.Resize(kRequestMemory);
  quota.SetMaxThreads((static_cast<int>(maxSessions) * kThreadsPerSession) + kCallsPerConnection);
  builder.SetResourceQuota(quota);
  builder.SetMaxReceiveMessageSize(kMaxAllowedPacket);
  // A small message could otherwise unpack to any size.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, kCallsPerConnection);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_IDLE_MS,
                             static_cast<int>(kIdleConnectionTime.count()));
}

class PassiveServer final : public GrpcServer {
 public:
  PassiveServer(Clients& clients, const TlsOptions* tls) : service_(makeSqlService(clients)) {
    // Flight insists on a place of its own to listen. Once that is deleted, nobody can call there.
    const std::filesystem::path unused =
        std::filesystem::temp_directory_path() / ("tarn-" + randomDigits(8));
    arrow::flight::FlightServerOptions options(
        require(arrow::flight::Location::ForGrpcUnix(unused.string())));
    options.auth_handler = std::make_shared<Handshakes>();
    options.middleware = {{kAdmission, std::make_shared<Gate>(clients)}};
    options.builder_hook = [&](void* opaque) {
      auto& builder = *static_cast<grpc::ServerBuilder*>(opaque);
      setLimits(builder, clients.maxSessions());
      builder.experimental().AddPassiveListener(grpc::InsecureServerCredentials(), plain_);
      if (tls != nullptr) {
        grpc::SslServerCredentialsOptions identity;
        identity.pem_key_cert_pairs = {{tls->key.reveal(), tls->certificates}};
        builder.experimental().AddPassiveListener(grpc::SslServerCredentials(identity), encrypted_);
      }
    };
    if (!service_->Init(options).ok()) {
      throwError(ErrorKind::External, ErrorCode::General,
                 "Cannot start Flight SQL, which must be able to make the socket {}",
                 unused.string());
    }
    ::unlink(unused.c_str());
  }

  ~PassiveServer() override {
    const auto now = std::chrono::system_clock::now();
    std::ignore = service_->Shutdown(&now);
  }

  void adopt(int descriptor, bool isEncrypted) override {
    const absl::Status status = (isEncrypted ? encrypted_ : plain_)->AcceptConnectedFd(descriptor);
    check(status.ok(), status.message());
  }

 private:
  const std::unique_ptr<arrow::flight::FlightServerBase> service_;
  std::unique_ptr<PassiveListener> plain_;
  std::unique_ptr<PassiveListener> encrypted_;
};

}  // namespace

std::unique_ptr<GrpcServer> GrpcServer::start(Clients& clients, const TlsOptions* tls) {
  return std::make_unique<PassiveServer>(clients, tls);
}

Call& callOf(const ServerCallContext& context) {
  return static_cast<Admission*>(context.GetMiddleware(kAdmission))->call();
}

}  // namespace tarn::flight_sql
