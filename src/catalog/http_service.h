// What a source implements to answer requests under one path of the HTTP port.
#pragma once

#include <functional>
#include <string>

#include "base/properties.h"

namespace tarn {

/// From a user who has logged in.
struct HttpRequest {
  /// Whether listings may show the user a database of Tarn's own or, unless it is empty, its table.
  std::function<bool(const std::string& database, const std::string& table)> sees;
  /// Throws a denial unless the user may read all the rows of such a table, as they are.
  std::function<void(const std::string& database, const std::string& table)> requireAllRows;
  /// In upper case.
  std::string method;
  /// What follows the service's name, as it was sent: with its slash and its % escapes.
  std::string path;
  /// Of the query string, unescaped.
  Properties parameters;
};

struct HttpReply {
  int status = 200;
  /// JSON, or empty.
  std::string body;
};

/// Thread-safe.
class HttpService {
 public:
  virtual ~HttpService() = default;

  /// It may block. It answers its own failures in its own protocol's way.
  virtual HttpReply answer(const HttpRequest& request) const = 0;
};

}  // namespace tarn
