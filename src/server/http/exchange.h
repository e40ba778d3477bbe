// One HTTP request and its reply, as the routes see them.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/properties.h"

namespace tarn::http {

using Clock = std::chrono::steady_clock;

enum class Status : uint16_t {
  Ok = 200,
  BadRequest = 400,
  Unauthorized = 401,
  Forbidden = 403,
  NotFound = 404,
  MethodNotAllowed = 405,
  TooLarge = 413,
  TooManyRequests = 429,
  InternalError = 500,
  Unavailable = 503,
};

struct Request {
  using Receiver = std::function<void(std::string_view)>;

  std::string clientAddress;
  bool isEncrypted = false;
  std::string method;
  /// As it was sent, with its % escapes.
  std::string path;
  std::string unescapedPath;
  /// Of the query string, unescaped.
  Properties parameters;
  /// By their names in lower case. The values of a repeated one are joined by commas.
  Properties headers;
  /// Tells the port that the client is no stranger.
  std::function<void()> noteLogin;

  // One of these two may be called, once. A client that waits for leave to send gets it then.

  /// Gives the body to `receive` piece by piece, and returns only if the body came whole. If the
  /// client leaves, or sends nothing for `patience`, it throws Disconnected.
  std::function<void(const Receiver& receive, std::chrono::seconds patience)> readBody;
  /// For a body that is to be held whole, and so is limited in its size and its time.
  std::function<std::string()> readText;

  /// These two are empty if there is none.
  std::string_view header(std::string_view name) const { return valueIn(headers, name); }
  std::string_view parameter(std::string_view name) const { return valueIn(parameters, name); }

  /// Of the Host header: "example.com" of "example.com:80", and "::1" of "[::1]:80".
  std::string_view hostName() const;
  /// How the client calls this port, as in "https://example.com:80".
  std::string origin() const;

 private:
  static std::string_view valueIn(const Properties& values, std::string_view name) {
    const auto found = values.find(name);
    return found == values.end() ? std::string_view() : found->second;
  }
};

struct Reply {
  Status status = Status::Ok;
  std::string body;
  std::string contentType = "application/json";
  /// If set, it gives what follows `body`, piece by piece as the client takes them, and then
  /// nothing. It throws only Disconnected.
  std::move_only_function<std::optional<std::string>()> rest;
};

/// Doris's envelope, with `reason` for its message.
Reply refusal(Status status, std::string_view reason);
/// The same with the error's MySQL code, under the status that fits it.
Reply refusal(const Error& error);
Status statusOf(const Error& error);

/// The exception in flight, which is logged if it shows a bug. Disconnected is thrown on.
Error currentFailure();

/// Throws a user error that names `what`, unless `text` is a whole number.
uint64_t numberIn(std::string_view text, std::string_view what);

}  // namespace tarn::http
