#include "server/http/exchange.h"

#include <charconv>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "server/client_socket.h"
#include "server/http/json.h"

namespace tarn::http {

std::string_view Request::hostName() const {
  const std::string_view host = header("host");
  return host.starts_with('[') ? host.substr(1, host.find(']') - 1)
                               : host.substr(0, host.find(':'));
}

std::string Request::origin() const {
  return fmt::format("{}://{}", isEncrypted ? "https" : "http", header("host"));
}

Reply refusal(Status status, std::string_view reason) {
  return jsonReply({{"code", std::to_underlying(status)}, {"msg", reason}}, status);
}

Reply refusal(const Error& error) {
  return jsonReply(envelopeOf(error), statusOf(error));
}

Status statusOf(const Error& error) {
  if (error.code() == ErrorCode::AccessDenied) {
    return Status::Unauthorized;
  }
  if (error.isDenial()) {
    return Status::Forbidden;
  }
  if (error.code() == ErrorCode::PacketTooLarge) {
    return Status::TooLarge;
  }
  if (error.code() == ErrorCode::UserLimit) {
    return Status::TooManyRequests;
  }
  return error.kind() == ErrorKind::User ? Status::BadRequest : Status::InternalError;
}

Error currentFailure() {
  try {
    throw;
  } catch (const Disconnected&) {
    throw;
  } catch (...) {
    Error error = Error::current();
    if (error.kind() == ErrorKind::Internal) {
      logError(fmt::format("An HTTP request failed: {}", error.what()));
    }
    return error;
  }
}

uint64_t numberIn(std::string_view text, std::string_view what) {
  uint64_t number = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
  if (failure != std::errc() || end != text.end()) {
    throwUser(ErrorCode::WrongArguments, "{} must be a whole number, not '{}'", what, text);
  }
  return number;
}

Json envelopeOf(const Error& error) {
  return {{"code", std::to_underlying(statusOf(error))},
          {"msg", error.what()},
          {"errorCode", std::to_underlying(error.code())},
          {"sqlState", error.sqlState()}};
}

std::string compactText(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Reply jsonReply(const Json& value, Status status) {
  constexpr int kIndent = 4;
  return {.status = status,
          .body = value.dump(kIndent, ' ', false, Json::error_handler_t::replace) + "\n"};
}

Reply success(Json data) {
  return {.body = compactText({{"code", 0}, {"msg", "success"}, {"data", std::move(data)}}) + "\n"};
}

Json objectIn(const Request& request) {
  constexpr size_t kMaxValues = 1000;
  size_t values = 0;
  const auto count = [&](int /*depth*/, Json::parse_event_t /*event*/, Json& /*parsed*/) {
    if (++values > kMaxValues) {
      throwUser(ErrorCode::PacketTooLarge, "The request's JSON has over {} parts", kMaxValues);
    }
    return true;
  };
  Json value = Json::parse(request.readText(), count, /*allow_exceptions=*/false);
  if (!value.is_object()) {
    throwUser(ErrorCode::WrongArguments, "The request's body must be a JSON object");
  }
  return value;
}

}  // namespace tarn::http
