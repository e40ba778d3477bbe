// One client's connection. cpp-httplib parses its requests and frames the replies, over the
// socket that every protocol uses: so connections are counted, watched and stopped in one place.
//
// A proxy may send several users' requests over one connection, so each has a session of its own.
#include "server/http/http_protocol.h"

#include <exception>
#include <mutex>
#include <utility>

#include "base/names.h"
#include "server/http/client_stream.h"
#include "server/http/logins.h"
#include "server/http/router.h"
#include "session/engine.h"
#include "session/session.h"

namespace tarn::http {
namespace {

using Seconds = ClientStream::Seconds;

/// For a body that is held whole: its size, each read, and all reads.
constexpr size_t kMaxTextBytes = size_t{64} << 20;
constexpr Seconds kTextPatience(10);
constexpr Seconds kTextTime(60);
/// For the rest of a request that has been refused.
constexpr Seconds kRefusalTime(10);

/// A reply may quote data, which a browser must not take for a page. The console's own page loads
/// nothing from elsewhere, makes no markup from text, and goes into no frame.
httplib::Headers safeguards() {
  return {{"Content-Security-Policy",
           "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
           "font-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
           "frame-ancestors 'none'; require-trusted-types-for 'script'"},
          {"X-Content-Type-Options", "nosniff"},
          {"Cross-Origin-Resource-Policy", "same-origin"},
          {"Cache-Control", "no-store"}};
}

[[noreturn]] void refuseLongText() {
  throwUser(ErrorCode::PacketTooLarge, "The request's body is over the limit of {} MB",
            kMaxTextBytes >> 20);
}

class Connection final : public Conversation, private httplib::Server {
 public:
  Connection(Engine& engine, Logins& logins, ClientSocket& socket)
      : engine_(engine), logins_(logins), socket_(socket), stream_(socket) {
    // The library stops streaming unless it believes that it listens. It never uses the value.
    svr_sock_ = 0;
    set_payload_max_length(SIZE_MAX);
    set_keep_alive_timeout(ClientStream::kIdlePatience);
    set_keep_alive_max_count(INT32_MAX);
    set_exception_handler([](const auto& /*request*/, auto& /*response*/,
                             const std::exception_ptr& error) { std::rethrow_exception(error); });
    set_pre_routing_handler([this](const auto& /*request*/, httplib::Response& response) {
      if (body_ != Body::Read) {
        return HandlerResponse::Unhandled;
      }
      answer(nullptr, response);
      return HandlerResponse::Handled;
    });
    Put("/", [this](const auto& /*request*/, httplib::Response& response,
                    const httplib::ContentReader& reader) { answer(&reader, response); });
    set_error_handler([this](const auto& /*request*/, httplib::Response& response) {
      if (!isWellFormed_) {
        refuseMalformed(response);
      }
    });
    set_post_routing_handler(
        [this](const auto& /*request*/, httplib::Response& response) { finishHead(response); });
  }

  void run() override {
    while (!isLast_) {
      socket_.setBusy(false);
      if (!stream_.hasRequest(idlePatience_)) {
        return;
      }
      idlePatience_ = ClientStream::kIdlePatience;
      isWellFormed_ = false;
      const bool answered = process_request(stream_, "", 0, "", 0, false, isLast_,
                                            [this](httplib::Request& parsed) { begin(parsed); });
      endSession();
      if (answered && !isWellFormed_) {
        char unused = 0;
        stream_.read(&unused, 1);
      }
      isLast_ = isLast_ || !answered;
    }
  }

  void abort() override {
    const std::scoped_lock lock(mutex_);
    isAborted_ = true;
    session_ ? session_->kill() : socket_.hangUp();
  }

 private:
  enum class Body : uint8_t {
    /// The client sent "Expect: 100-continue", and has not been told to go on.
    Withheld,
    Unread,
    Begun,
    /// Also if there is none.
    Read,
  };

  /// Takes the request's head, and leaves the library only what frames its body.
  void begin(httplib::Request& parsed) {
    socket_.setBusy(true);
    isWellFormed_ = true;
    takesChunks_ = parsed.version != "HTTP/1.0";
    stream_.awaitBody(ClientStream::kIdlePatience, std::nullopt);
    request_ = {.clientAddress = socket_.clientAddress(),
                .isEncrypted = socket_.isEncrypted(),
                .method = parsed.method,
                .path = parsed.target.substr(0, parsed.target.find('?')),
                .unescapedPath = parsed.path,
                .parameters = {parsed.params.begin(), parsed.params.end()}};
    for (const auto& [name, value] : parsed.headers) {
      std::string& values = request_.headers[toLowerAscii(name)];
      values += values.empty() ? value : ", " + value;
    }
    const std::string_view length = request_.header("content-length");
    if (request_.headers.contains("transfer-encoding") || (!length.empty() && length != "0")) {
      const bool waits = equalsIgnoreCase(request_.header("expect"), "100-continue");
      body_ = waits ? Body::Withheld : Body::Unread;
      // For some methods the library would read all of the body by itself.
      parsed.method = "PUT";
    } else {
      body_ = Body::Read;
      parsed.method = parsed.method == "HEAD" ? "HEAD" : "GET";
    }
    for (const char* name : {"Expect", "Content-Type", "Content-Encoding", "Upgrade"}) {
      parsed.headers.erase(name);
    }
    parsed.ranges.clear();
    parsed.path = "/";
  }

  /// `reader` is null if there is no body.
  void answer(const httplib::ContentReader* reader, httplib::Response& response) {
    request_.readBody = [this, reader](const Request::Receiver& receive, Seconds patience) {
      stream_.awaitBody(patience, std::nullopt);
      readBody(reader, receive);
    };
    request_.noteLogin = [this] { socket_.noteLogin(); };
    request_.readText = [this, reader] { return readText(reader); };
    write(
        route(
            {.request = request_, .engine = engine_, .logins = logins_, .session = beginSession()}),
        response);
  }

  Session& beginSession() {
    const std::scoped_lock lock(mutex_);
    if (isAborted_) {
      throw Disconnected();
    }
    return session_.emplace(engine_, [this] { socket_.hangUp(); });
  }

  void endSession() {
    const std::scoped_lock lock(mutex_);
    session_.reset();
  }

  void readBody(const httplib::ContentReader* reader, const Request::Receiver& receive) {
    if (reader == nullptr) {
      return;
    }
    if (const std::string_view coding = request_.header("transfer-encoding");
        !coding.empty() && !equalsIgnoreCase(coding, "chunked")) {
      throwUser(ErrorCode::NotSupported, "The only Transfer-Encoding is chunked, not '{}'", coding);
    }
    if (std::exchange(body_, Body::Begun) == Body::Withheld) {
      socket_.write("HTTP/1.1 100 Continue\r\n\r\n", ClientStream::kIdlePatience);
    }
    const bool isWhole = (*reader)([&](const char* bytes, size_t size) {
      receive({bytes, size});
      return true;
    });
    if (!isWhole) {
      throwUser(ErrorCode::WrongArguments,
                "The length or the chunks of the request's body are malformed");
    }
    body_ = Body::Read;
  }

  std::string readText(const httplib::ContentReader* reader) {
    if (const std::string_view length = request_.header("content-length");
        !length.empty() && numberIn(length, "Content-Length") > kMaxTextBytes) {
      refuseLongText();
    }
    stream_.awaitBody(kTextPatience, kTextTime);
    std::string text;
    readBody(reader, [&](std::string_view bytes) {
      if (text.size() + bytes.size() > kMaxTextBytes) {
        refuseLongText();
      }
      text += bytes;
    });
    return text;
  }

  void write(Reply reply, httplib::Response& response) {
    response.status = std::to_underlying(reply.status);
    if (reply.status == Status::Unauthorized) {
      response.set_header("WWW-Authenticate", R"(Basic realm="Tarn", charset="UTF-8")");
    }
    if (reply.rest) {
      stream(std::make_shared<Reply>(std::move(reply)), response);
      return;
    }
    // By the time that the client has its reply, its seat is free for its next request.
    endSession();
    if (!reply.body.empty()) {
      response.set_content(std::move(reply.body), reply.contentType);
    }
  }

  void stream(const std::shared_ptr<Reply>& reply, httplib::Response& response) {
    const auto provide = [this, reply](size_t /*offset*/, httplib::DataSink& sink) {
      std::optional<std::string> piece = std::exchange(reply->body, {});
      for (; piece; piece = reply->rest()) {
        if (!piece->empty()) {
          sink.write(piece->data(), piece->size());
        }
      }
      reply->rest = nullptr;
      endSession();
      sink.done();
      return true;
    };
    if (takesChunks_) {
      response.set_chunked_content_provider(reply->contentType, provide);
    } else {
      response.set_content_provider(reply->contentType, provide);
      isLast_ = true;
    }
  }

  void refuseMalformed(httplib::Response& response) {
    write(refusal(static_cast<Status>(response.status),
                  fmt::format("The request is malformed, or has over {} headers, a header of over "
                              "{} bytes, a head of over {} or an address of over {}",
                              CPPHTTPLIB_HEADER_MAX_COUNT, CPPHTTPLIB_HEADER_MAX_LENGTH,
                              ClientStream::kMaxHeadBytes, CPPHTTPLIB_REQUEST_URI_MAX_LENGTH)),
          response);
  }

  void finishHead(httplib::Response& response) {
    response.headers.merge(safeguards());
    const bool isRefused = response.status >= std::to_underlying(Status::BadRequest);
    // The library reads past a body that nobody wanted. Otherwise there is no telling where the
    // next request would begin.
    if (isWellFormed_ && (body_ == Body::Read || (body_ == Body::Unread && !isRefused))) {
      return;
    }
    response.headers.erase("Keep-Alive");
    response.headers.erase("Connection");
    response.set_header("Connection", "close");
    isLast_ = true;
    // A load's client may read its reply only when it has sent all of a large body.
    stream_.linger(isRefused ? std::optional(kRefusalTime) : std::nullopt);
  }

  Engine& engine_;
  Logins& logins_;
  ClientSocket& socket_;
  ClientStream stream_;
  /// Who has only connected has yet to show that it is a client.
  Seconds idlePatience_ = ClientStream::kHeadTime;

  Request request_;
  Body body_ = Body::Read;
  bool isWellFormed_ = false;
  bool takesChunks_ = true;
  bool isLast_ = false;

  /// Guards these against abort().
  std::mutex mutex_;
  std::optional<Session> session_;
  bool isAborted_ = false;
};

}  // namespace
}  // namespace tarn::http

namespace tarn {

HttpProtocol::HttpProtocol(Engine& engine)
    : engine_(engine), logins_(std::make_unique<http::Logins>(engine.access())) {}

HttpProtocol::~HttpProtocol() = default;

std::unique_ptr<Conversation> HttpProtocol::begin(ClientSocket& socket) {
  return std::make_unique<http::Connection>(engine_, *logins_, socket);
}

void HttpProtocol::refuse(ClientSocket& socket, const Error& reason) {
  const bool isFull = reason.code() == ErrorCode::TooManyConnections;
  const http::Reply reply =
      http::refusal(isFull ? http::Status::Unavailable : http::Status::Forbidden, reason.what());
  const int status = std::to_underlying(reply.status);
  socket.write(fmt::format("HTTP/1.1 {} {}\r\nConnection: close\r\n"
                           "Content-Type: {}\r\nContent-Length: {}\r\n\r\n{}",
                           status, httplib::status_message(status), reply.contentType,
                           reply.body.size(), reply.body),
               http::ClientStream::kIdlePatience);
}

}  // namespace tarn
