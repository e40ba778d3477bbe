// Requests to a service, such as a catalog, whose answers are small enough to hold.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/storage_options.h"

namespace tarn {

/// What it takes to sign a request with Amazon's Signature V4.
struct AwsSigning {
  std::string service;
  std::string region;
  AwsKeys keys;
};

/// For Basic authentication.
struct HttpLogin {
  std::string user;
  Secret password;
};

/// Which servers of https:// are believed. A plain, serializable value.
struct HttpTrust {
  /// Certificates in PEM, in place of the system's.
  std::string authorities;
  bool verifies = true;
};

/// The body of a PUT, which is read piece by piece as it is sent.
struct HttpUpload {
  uint64_t size = 0;
  std::function<void(uint64_t offset, std::span<std::byte> into)> read;
};

struct HttpCall {
  std::string_view method = "GET";
  std::string url;
  /// As in "Name: value".
  std::vector<std::string> headers;
  std::string body;
  std::optional<AwsSigning> signing;
  std::optional<HttpLogin> login;
  /// For how long it goes on once the work is cancelled, if its answer is needed to clean up.
  std::chrono::milliseconds grace{};
  HttpUpload upload;
};

struct HttpAnswer {
  long status = 0;
  std::string body;
  /// Where a redirect leads.
  std::string location;

  bool isSuccess() const { return status / 100 == 2; }
};

struct HttpTimeouts {
  std::chrono::milliseconds connect{};
  /// For a whole request. As for the next, 0 is no limit.
  std::chrono::milliseconds answer{};
  /// For a time in which no byte moves.
  std::chrono::milliseconds silence{};
};

/// It keeps its connections open, and follows no redirect, which could lead a login elsewhere.
/// Thread-safe.
class HttpClient {
 public:
  explicit HttpClient(HttpTimeouts timeouts, HttpTrust trust = {})
      : timeouts_(timeouts), trust_(std::move(trust)) {}

  /// Blocks, until the thread's work is cancelled. Throws an external error, which has only the
  /// cause, if no whole answer comes.
  HttpAnswer send(const HttpCall& call) const;

 private:
  using Handle = std::shared_ptr<void>;

  Handle takeHandle() const;

  HttpTimeouts timeouts_;
  HttpTrust trust_;
  mutable std::mutex mutex_;
  mutable std::vector<Handle> idle_;
};

/// As one part of a path, or a value in a query or a form.
std::string escapeForUrl(std::string_view text);
/// Each %XX becomes its byte, even a zero. Any other % is taken as itself, and so is a plus.
std::string unescapePercents(std::string_view text);

/// Empty if it is no URL.
std::string hostOfUrl(const std::string& url);

/// Throws a user error, which names `property`, unless it is a URL of HTTP that holds no login.
void requireHttpUrl(std::string_view url, std::string_view property);

}  // namespace tarn
