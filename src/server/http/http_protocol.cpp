// One client's connection. cpp-httplib parses its requests and frames the replies, over the
// socket that every protocol uses: so connections are counted, watched and stopped in one place.
#include "server/http/http_protocol.h"

#include <algorithm>
#include <exception>
#include <utility>
#include <vector>

// A `columns` header names every column of a table, which may have thousands.
#define CPPHTTPLIB_HEADER_MAX_LENGTH 262144
#define CPPHTTPLIB_MAX_LINE_LENGTH CPPHTTPLIB_HEADER_MAX_LENGTH
#include <httplib.h>

#include "base/names.h"
#include "server/http/routes.h"
#include "session/session.h"

namespace tarn::http {
namespace {

/// For the next request, for more of its headers, and for the client to take a reply.
constexpr std::chrono::seconds kIdlePatience(60);
/// For more of a body that will not be used. To close at once could cost the client its reply.
constexpr std::chrono::seconds kLingerPatience(2);
constexpr size_t kReadAheadBytes = 64 << 10;

/// The socket as the library wants it. It throws Disconnected through the library, which can
/// therefore never take a cut connection for the end of a body.
class ClientStream final : public httplib::Stream {
 public:
  enum class Phase : uint8_t { RequestLine, Headers, Body, Lingering };

  explicit ClientStream(ClientSocket& socket) : socket_(socket) {}

  void enter(Phase phase, std::chrono::seconds patience = kIdlePatience) {
    phase_ = phase;
    patience_ = patience;
  }

  ssize_t read(char* bytes, size_t size) override {
    while (phase_ == Phase::Lingering) {
      socket_.readSome(buffer_, patience_);
    }
    if (phase_ != Phase::Body) {
      *bytes = nextOfHead();
      return 1;
    }
    fill();
    const size_t count = unread_.copy(bytes, size);
    unread_.remove_prefix(count);
    return static_cast<ssize_t>(count);
  }

  ssize_t write(const char* bytes, size_t size) override {
    socket_.write({bytes, size}, kIdlePatience);
    return static_cast<ssize_t>(size);
  }

  bool is_readable() const override { return !unread_.empty(); }
  bool wait_readable() const override { return true; }
  bool wait_writable() const override { return true; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  socket_t socket() const override { return INVALID_SOCKET; }
  time_t duration() const override { return 0; }

 private:
  void fill() {
    if (unread_.empty()) {
      unread_ = {buffer_.data(), socket_.readSome(buffer_, patience_)};
    }
  }

  /// The library undoes % escapes in headers, where HTTP has none: `where: a LIKE '%41%'` would
  /// look for an A. So it is shown each % as an escape.
  char nextOfHead() {
    if (escape_.empty()) {
      fill();
    }
    std::string_view& source = escape_.empty() ? unread_ : escape_;
    const char next = source.front();
    source.remove_prefix(1);
    if (phase_ == Phase::Headers && next == '%') {
      escape_ = "25";
    } else if (next == '\n') {
      phase_ = Phase::Headers;
    }
    return next;
  }

  ClientSocket& socket_;
  std::vector<char> buffer_ = std::vector<char>(kReadAheadBytes);
  std::string_view unread_;
  /// What remains of the escape that stands for a %.
  std::string_view escape_;
  Phase phase_ = Phase::RequestLine;
  std::chrono::seconds patience_ = kIdlePatience;
};

void write(Reply reply, httplib::Response& response) {
  response.status = std::to_underlying(reply.status);
  if (reply.status == Status::Unauthorized) {
    response.set_header("WWW-Authenticate", R"(Basic realm="Tarn")");
  }
  if (!reply.body.empty()) {
    // A reply may quote what was loaded, which a browser must not take for a page.
    response.set_header("X-Content-Type-Options", "nosniff");
    response.set_content(std::move(reply.body), reply.contentType);
  }
}

class Connection final : public Conversation, private httplib::Server {
 public:
  Connection(Engine& engine, ClientSocket& socket)
      : engine_(engine),
        socket_(socket),
        stream_(socket),
        session_(engine, [&socket] { socket.hangUp(); }) {
    set_payload_max_length(SIZE_MAX);
    set_keep_alive_timeout(kIdlePatience);
    set_keep_alive_max_count(INT32_MAX);
    set_exception_handler([](const auto& /*request*/, auto& /*response*/,
                             const std::exception_ptr& error) { std::rethrow_exception(error); });
    set_pre_routing_handler([this](const auto& /*request*/, httplib::Response& response) {
      if (request_.method == "PUT") {
        return HandlerResponse::Unhandled;
      }
      answer(response);
      return HandlerResponse::Handled;
    });
    Put("/", [this](const auto& /*request*/, httplib::Response& response,
                    const httplib::ContentReader& reader) {
      request_.readBody = std::bind_front(&Connection::readBody, this, std::cref(reader));
      answer(response);
    });
    set_error_handler([this](const auto& /*request*/, httplib::Response& response) {
      if (!wellFormed_) {
        write(refusal(static_cast<Status>(response.status),
                      fmt::format("The request is malformed, or has over {} headers, a header of "
                                  "over {} bytes or an address of over {}",
                                  CPPHTTPLIB_HEADER_MAX_COUNT, CPPHTTPLIB_HEADER_MAX_LENGTH,
                                  CPPHTTPLIB_REQUEST_URI_MAX_LENGTH)),
              response);
      }
    });
    set_post_routing_handler([this](const auto& /*request*/, httplib::Response& response) {
      if (awaitsLeave_ || isWithinBody_) {
        // There is no telling where the next request would begin.
        response.headers.erase("Keep-Alive");
        response.headers.erase("Connection");
        response.set_header("Connection", "close");
        stream_.enter(ClientStream::Phase::Lingering, kLingerPatience);
      }
    });
  }

  void run() override {
    for (bool closed = false; !closed;) {
      socket_.setBusy(false);
      wellFormed_ = false;
      stream_.enter(ClientStream::Phase::RequestLine);
      const bool answered = process_request(stream_, "", 0, "", 0, false, closed,
                                            [this](httplib::Request& parsed) { begin(parsed); });
      closed = closed || !answered || !wellFormed_ || awaitsLeave_ || isWithinBody_;
    }
  }

  void abort() override { session_.kill(); }

 private:
  /// Takes the request's head, and leaves the library only what frames its body.
  void begin(httplib::Request& parsed) {
    socket_.setBusy(true);
    wellFormed_ = true;
    stream_.enter(ClientStream::Phase::Body);
    request_ = {.clientAddress = socket_.clientAddress(),
                .method = parsed.method,
                .path = parsed.target.substr(0, parsed.target.find('?')),
                .unescapedPath = parsed.path,
                .parameters = {parsed.params.begin(), parsed.params.end()}};
    for (const auto& [name, value] : parsed.headers) {
      std::string& values = request_.headers[toLowerAscii(name)];
      values += values.empty() ? value : ", " + value;
    }
    awaitsLeave_ = equalsIgnoreCase(request_.header("expect"), "100-continue");
    for (const char* name : {"Expect", "Content-Type", "Content-Encoding", "Upgrade"}) {
      parsed.headers.erase(name);
    }
    parsed.ranges.clear();
    parsed.path = "/";
  }

  void answer(httplib::Response& response) { write(route(request_, engine_, session_), response); }

  void readBody(const httplib::ContentReader& reader, const Request::Receiver& receive,
                std::chrono::seconds patience) {
    if (std::exchange(awaitsLeave_, false)) {
      socket_.write("HTTP/1.1 100 Continue\r\n\r\n", kIdlePatience);
    }
    stream_.enter(ClientStream::Phase::Body, patience);
    isWithinBody_ = true;
    const bool isWhole = reader([&](const char* bytes, size_t size) {
      receive({bytes, size});
      return true;
    });
    if (!isWhole) {
      throwUser(ErrorCode::WrongArguments, "The chunks of the request's body are malformed");
    }
    isWithinBody_ = false;
  }

  Engine& engine_;
  ClientSocket& socket_;
  ClientStream stream_;
  Session session_;
  Request request_;
  bool wellFormed_ = false;
  /// The client sent "Expect: 100-continue", and has not been told to go on.
  bool awaitsLeave_ = false;
  /// Reading the body has begun, and not come to its end.
  bool isWithinBody_ = false;
};

}  // namespace
}  // namespace tarn::http

namespace tarn {

std::unique_ptr<Conversation> HttpProtocol::begin(ClientSocket& socket) {
  return std::make_unique<http::Connection>(engine_, socket);
}

void HttpProtocol::refuse(ClientSocket& socket, const Error& reason) {
  const bool isFull = reason.code() == ErrorCode::TooManyConnections;
  const http::Reply reply =
      http::refusal(isFull ? http::Status::Unavailable : http::Status::Forbidden, reason.what());
  socket.write(fmt::format("HTTP/1.1 {}\r\nConnection: close\r\n"
                           "Content-Type: {}\r\nContent-Length: {}\r\n\r\n{}",
                           isFull ? "503 Service Unavailable" : "403 Forbidden", reply.contentType,
                           reply.body.size(), reply.body),
               http::kIdlePatience);
}

}  // namespace tarn
