// Requests to an Iceberg REST service: its configuration, logging in, and its errors.
#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "connector/iceberg/rest/rest_options.h"
#include "connector/lake/json.h"
#include "io/storage.h"

namespace tarn::iceberg {

inline constexpr long kNotFound = 404;

/// Thread-safe. Making one does no I/O, and its methods block. Errors name the service's address.
class RestClient {
 public:
  /// `storage` outlives it.
  RestClient(RestOptions options, const Storage& storage);

  const RestOptions& options() const { return options_; }

  /// Asks for the service's configuration and logs in, unless that has been done.
  void connect() const;
  /// `path` follows the prefix, as in "namespaces/a". A GET is repeated while the service is busy.
  /// It throws only if no answer comes.
  HttpAnswer send(std::string_view method, std::string_view path, std::string body = "") const;
  /// Nothing for 404.
  std::optional<Json> get(std::string_view path) const;
  /// The items under `key` of all pages.
  std::vector<Json> list(const std::string& path, std::string_view key) const;

  /// For a status that the caller has no use for. It does not throw, whatever the body is.
  Error errorOf(const HttpAnswer& answer) const;

 private:
  /// Throws errorOf() unless it is a success, with an object.
  Json bodyOf(const HttpAnswer& answer) const;
  Error withinService(const Error& error) const;
  std::string root() const;
  HttpAnswer exchange(HttpCall call) const;
  HttpAnswer transmit(const HttpCall& call) const;
  /// Another than `refused`, if it can get one.
  std::string token(std::string_view refused = "") const;
  AwsSigning signing() const;

  RestOptions options_;
  const Storage& storage_;
  HttpClient http_;

  /// It is not held during a request.
  mutable std::mutex mutex_;
  mutable std::string root_;
  mutable Secret token_;
  mutable std::chrono::steady_clock::time_point tokenEnd_;
  mutable std::function<AwsKeys()> awsLogin_;
};

}  // namespace tarn::iceberg
