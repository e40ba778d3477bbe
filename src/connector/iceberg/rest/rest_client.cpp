#include "connector/iceberg/rest/rest_client.h"

#include <set>
#include <utility>

#include "base/strong_digest.h"
#include "base/work_scope.h"
#include "format/bytes.h"

namespace tarn::iceberg {
namespace {

using namespace std::chrono_literals;

constexpr long kUnauthorized = 401;
constexpr long kForbidden = 403;
/// The specification's own, for a token that has run out.
constexpr long kAuthenticationTimeout = 419;
constexpr long kServerError = 500;
constexpr std::array<long, 4> kBusyStatuses = {429, 502, 503, 504};
constexpr int kAttempts = 5;
constexpr auto kFirstPause = 100ms;
constexpr size_t kLongestMessage = 500;
/// A token is renewed when this part of its time has passed.
constexpr double kTokenShare = 0.8;
constexpr int64_t kLongestTokenSeconds = 86'400;

/// The catalog's errors have one form, OAuth2's another, and Amazon's a third. A gateway's may have
/// any.
std::string messageIn(const HttpAnswer& answer) {
  const Json body = Json::tryParse(answer.body);
  if (!body.isObject()) {
    return "";
  }
  const Json error = body["error"];
  const Json message = error.isObject()            ? error["message"]
                       : !error.isText()           ? body["message"]
                       : body["error_description"] ? body["error_description"]
                                                   : error;
  return message.isText() ? fmt::format(": {}", message.text().substr(0, kLongestMessage)) : "";
}

std::string sha256Of(std::string_view text) {
  return fmt::format("{:02x}", fmt::join(bytesOf(strongDigestOf(text)), ""));
}

}  // namespace

RestClient::RestClient(RestOptions options, const Storage& storage)
    : options_(std::move(options)), storage_(storage), http_(options_.timeouts) {}

Error RestClient::withinService(const Error& error) const {
  return error.code() == ErrorCode::Cancelled
             ? error
             : error.within(fmt::format("The Iceberg catalog at {}", options_.uri));
}

Error RestClient::errorOf(const HttpAnswer& answer) const {
  const bool isRefusal = answer.status == kUnauthorized || answer.status == kForbidden;
  return {answer.status < kServerError ? ErrorKind::User : ErrorKind::External,
          isRefusal ? ErrorCode::PrivilegeNeeded : ErrorCode::General,
          fmt::format("The Iceberg catalog at {} answered HTTP {}{}", options_.uri, answer.status,
                      messageIn(answer))};
}

Json RestClient::bodyOf(const HttpAnswer& answer) const {
  if (!answer.isSuccess()) {
    throw errorOf(answer);
  }
  Json body = Json::tryParse(answer.body);
  if (!body) {
    throwError(ErrorKind::External, ErrorCode::General,
               "The Iceberg catalog at {} did not answer in JSON", options_.uri);
  }
  return body;
}

HttpAnswer RestClient::transmit(const HttpCall& call) const {
  try {
    return http_.send(call);
  } catch (const Error& error) {
    throw withinService(error);
  }
}

std::string RestClient::token(std::string_view refused) const {
  if (options_.credential.empty()) {
    return options_.token.reveal();
  }
  const auto now = std::chrono::steady_clock::now();
  if (const std::scoped_lock lock(mutex_); now < tokenEnd_ && token_.reveal() != refused) {
    return token_.reveal();
  }
  const std::string_view credential = options_.credential.reveal();
  const size_t colon = credential.find(':');
  std::string form =
      fmt::format("grant_type=client_credentials&scope={}&client_secret={}",
                  escapeForUrl(options_.scope), escapeForUrl(credential.substr(colon + 1)));
  if (colon != std::string_view::npos) {
    form += "&client_id=" + escapeForUrl(credential.substr(0, colon));
  }
  const Json granted =
      bodyOf(transmit({.method = "POST",
                       .url = options_.tokenUri,
                       .headers = {"Content-Type: application/x-www-form-urlencoded"},
                       .body = std::move(form)}));
  const Json lifetime = granted["expires_in"];
  const std::chrono::duration<double> seconds(std::clamp<int64_t>(
      lifetime.isInteger() ? lifetime.integer() : INT64_MAX, 0, kLongestTokenSeconds));
  const std::scoped_lock lock(mutex_);
  token_ = Secret(std::string(granted["access_token"].text()));
  tokenEnd_ = now + duration_cast<std::chrono::milliseconds>(seconds * kTokenShare);
  return token_.reveal();
}

AwsSigning RestClient::signing() const {
  std::unique_lock lock(mutex_);
  if (!awsLogin_) {
    awsLogin_ = storage_.awsLogin(options_.signer);
  }
  lock.unlock();
  AwsKeys keys = awsLogin_();
  if (keys.accessKey.empty()) {
    throwUser(ErrorCode::PrivilegeNeeded, "Found no AWS keys to sign a request to {} with",
              options_.uri);
  }
  return {options_.signingName, options_.signer.region, std::move(keys)};
}

HttpAnswer RestClient::exchange(HttpCall call) const {
  call.headers = {"Accept: application/json", "Content-Type: application/json"};
  if (options_.usesVendedKeys) {
    call.headers.emplace_back("X-Iceberg-Access-Delegation: vended-credentials");
  }
  if (!options_.signingName.empty()) {
    call.signing = signing();
    call.headers.push_back("x-amz-content-sha256: " + sha256Of(call.body));
  }
  std::string bearer = token();
  for (int attempt = 1;; ++attempt) {
    HttpCall own = call;
    if (!bearer.empty()) {
      own.headers.push_back("Authorization: Bearer " + bearer);
    }
    HttpAnswer answer = transmit(own);
    const bool hasExpired =
        answer.status == kUnauthorized || answer.status == kAuthenticationTimeout;
    if (hasExpired && attempt == 1 && !options_.credential.empty()) {
      bearer = token(bearer);
    } else if (call.method == "GET" && attempt < kAttempts &&
               std::ranges::contains(kBusyStatuses, answer.status)) {
      pauseFor(kFirstPause * (1 << (attempt - 1)));
    } else {
      return answer;
    }
  }
}

/// The service may also name another address for itself. That is not followed, as the login is for
/// this one.
std::string RestClient::root() const {
  if (const std::scoped_lock lock(mutex_); !root_.empty()) {
    return root_;
  }
  const std::string query =
      options_.warehouse.empty() ? "" : "?warehouse=" + escapeForUrl(options_.warehouse);
  const Json configuration = bodyOf(exchange({.url = options_.uri + "/v1/config" + query}));
  const std::string_view prefix = configuration["overrides"]["prefix"].textOr(
      options_.prefix.empty() ? configuration["defaults"]["prefix"].textOr("") : options_.prefix);
  const std::scoped_lock lock(mutex_);
  return root_ = joinPath(fmt::format("{}/v1/{}", options_.uri, prefix), "");
}

void RestClient::connect() const {
  root();
  token();
}

HttpAnswer RestClient::send(std::string_view method, std::string_view path,
                            std::string body) const {
  return exchange({.method = method, .url = root().append(path), .body = std::move(body)});
}

std::optional<Json> RestClient::get(std::string_view path) const {
  const HttpAnswer answer = send("GET", path);
  return answer.status == kNotFound ? std::nullopt : std::optional(bodyOf(answer));
}

std::vector<Json> RestClient::list(const std::string& path, std::string_view key) const {
  std::vector<Json> items;
  std::set<std::string> seen;
  for (std::string query;;) {
    const Json page = bodyOf(send("GET", path + query));
    items.append_range(page[key].items());
    const std::string next(page["next-page-token"].textOr(""));
    if (next.empty()) {
      return items;
    }
    if (!seen.insert(next).second) {
      throwError(ErrorKind::External, ErrorCode::General,
                 "The Iceberg catalog at {} sends one page of a list again and again",
                 options_.uri);
    }
    query = fmt::format("{}pageToken={}", path.contains('?') ? '&' : '?', escapeForUrl(next));
  }
}

}  // namespace tarn::iceberg
