#include "connector/jdbc/jdbc_url.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <ranges>
#include <utility>

#include "base/error.h"
#include "base/names.h"
#include "io/http_client.h"

namespace tarn::jdbc {
namespace {

constexpr std::string_view kUseDriver =
    "Set 'use_jdbc_driver' = 'true' to give it to a JDBC driver";

[[noreturn]] void throwMalformed() {
  throwUser(ErrorCode::WrongArguments,
            "'jdbc_url' must be as in jdbc:postgresql://host:5432/database?name=value, with the "
            "login in the properties 'user' and 'password'");
}

/// What is before and after the first `mark`.
std::pair<std::string_view, std::string_view> cutAt(std::string_view text, char mark) {
  const size_t position = text.find(mark);
  return {text.substr(0, position),
          position == std::string_view::npos ? "" : text.substr(position + 1)};
}

template <typename T>
std::optional<T> numberIn(std::string_view digits) {
  T number = 0;
  const auto [end, fault] = std::from_chars(digits.begin(), digits.end(), number);
  return fault == std::errc() && end == digits.end() ? std::optional(number) : std::nullopt;
}

JdbcUrl::Address parseAddress(std::string_view text, uint16_t usualPort) {
  const bool isIpv6 = text.starts_with('[');
  const auto [host, rest] = isIpv6 ? cutAt(text.substr(1), ']') : cutAt(text, ':');
  const std::string_view digits = isIpv6 ? cutAt(rest, ':').second : rest;
  const auto port = digits.empty() ? usualPort : numberIn<uint16_t>(digits);
  if (host.empty() || host.find_first_of("@()= ") != std::string_view::npos || !port) {
    throwMalformed();
  }
  return {std::string(host), *port};
}

}  // namespace

JdbcUrl::JdbcUrl(std::string_view url, uint16_t usualPort) {
  const auto [place, query] = cutAt(url.substr(url.find("//") + 2), '?');
  const auto [hosts, database] = cutAt(place, '/');
  for (const std::string& address : splitList(hosts)) {
    addresses_.push_back(parseAddress(address, usualPort));
  }
  if (addresses_.empty()) {
    throwMalformed();
  }
  database_ = unescapePercents(database);
  for (const auto parameter : std::views::split(query, '&')) {
    const auto [name, value] = cutAt(std::string_view(parameter), '=');
    parameters_[toLowerAscii(name)] = unescapePercents(value);
  }
}

std::optional<std::string> JdbcUrl::take(std::string_view name) {
  const auto entry = parameters_.extract(toLowerAscii(name));
  return entry ? std::optional(entry.mapped()) : std::nullopt;
}

std::optional<bool> JdbcUrl::takeTruth(std::string_view name) {
  return take(name).transform([&](const std::string& word) {
    if (!word.empty() && !equalsIgnoreCase(word, "true") && !equalsIgnoreCase(word, "false")) {
      reject(name, "true or false");
    }
    return !equalsIgnoreCase(word, "false");
  });
}

Patience JdbcUrl::takePatience(std::chrono::milliseconds unit) {
  Patience patience;
  const auto read = [&](std::string_view name, std::optional<std::chrono::milliseconds>& span) {
    if (const std::optional<std::string> digits = take(name)) {
      const std::optional<uint32_t> count = numberIn<uint32_t>(*digits);
      if (!count) {
        reject(name, "a whole number");
      }
      span = *count > 0 ? std::optional(unit * *count) : std::nullopt;
    }
  };
  read("connectTimeout", patience.connect);
  read("socketTimeout", patience.answer);
  return patience;
}

std::optional<std::string> JdbcUrl::takeFile(std::string_view name, const FileSystem& local) {
  return take(name).transform([&](const std::string& path) {
    if (!local.status(path)) {
      reject(name, fmt::format("a file, and there is no '{}'", path));
    }
    return local.absolute(path);
  });
}

void JdbcUrl::requireNothingVital() const {
  constexpr std::array kVital{"ssl",     "tls",           "keystore",       "truststore",
                              "gss",     "socketfactory", "channelbinding", "requireauth",
                              "readonly"};
  for (const std::string& name : std::views::keys(parameters_)) {
    if (std::ranges::any_of(kVital, [&](const char* part) { return name.contains(part); })) {
      throwUser(ErrorCode::NotSupported, "Tarn's own client does not take '{}' in 'jdbc_url'. {}",
                name, kUseDriver);
    }
  }
}

void JdbcUrl::reject(std::string_view name, std::string_view expected) {
  throwUser(ErrorCode::WrongArguments, "'{}' in 'jdbc_url' must be {}", name, expected);
}

}  // namespace tarn::jdbc
