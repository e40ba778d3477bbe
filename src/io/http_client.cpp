#include "io/http_client.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <exception>
#include <new>
#include <utility>

#include <curl/curl.h>

#include "base/error.h"
#include "base/work_scope.h"

namespace tarn {
namespace {

/// The metadata of a table with tens of thousands of snapshots takes some tens of megabytes.
constexpr curl_off_t kLargestAnswer = curl_off_t{1} << 30;
constexpr size_t kMostIdleHandles = 16;

using HeaderList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

HeaderList headersOf(const HttpCall& call) {
  std::vector<std::string> headers = call.headers;
  if (call.signing && !call.signing->keys.sessionToken.empty()) {
    headers.push_back("x-amz-security-token: " + call.signing->keys.sessionToken.reveal());
  }
  HeaderList list(nullptr, curl_slist_free_all);
  for (const std::string& header : headers) {
    if (std::ranges::any_of(header, [](unsigned char byte) { return byte < ' '; })) {
      throwUser(ErrorCode::WrongArguments, "its header {} would hold a control character",
                header.substr(0, header.find(':')));
    }
    list.reset(curl_slist_append(list.release(), header.c_str()));
  }
  return list;
}

/// To take less than all fails the request. A small compressed answer can unpack to any size.
size_t collect(char* bytes, size_t size, size_t count, void* state) noexcept {
  std::string& body = *static_cast<std::string*>(state);
  if (std::cmp_greater(body.size() + (size * count), kLargestAnswer)) {
    return 0;
  }
  try {
    body.append(bytes, size * count);
  } catch (const std::bad_alloc&) {
    return 0;
  }
  return size * count;
}

/// Lets a request outlast the cancellation of its work by its grace.
struct Patience {
  using Clock = std::chrono::steady_clock;

  std::chrono::milliseconds grace;
  Clock::time_point end = Clock::time_point::max();

  bool hasRunOut() {
    if (isWorkCancelled()) {
      end = std::min(end, Clock::now() + grace);
    }
    return Clock::now() >= end;
  }
};

int shouldStop(void* patience, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  return static_cast<Patience*>(patience)->hasRunOut() ? 1 : 0;
}

void describeTrust(CURL* curl, const HttpTrust& trust) {
  if (!trust.authorities.empty()) {
    curl_blob certificates{.data = const_cast<char*>(trust.authorities.data()),
                           .len = trust.authorities.size(),
                           .flags = CURL_BLOB_NOCOPY};
    curl_easy_setopt(curl, CURLOPT_CAINFO_BLOB, &certificates);
  } else if (const char* certificates = std::getenv("SSL_CERT_FILE")) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, certificates);
  }
  curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, trust.verifies ? 1L : 0L);
  curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, trust.verifies ? 2L : 0L);
}

/// How far an upload has come.
struct Sending {
  const HttpUpload& upload;
  uint64_t offset = 0;
  std::exception_ptr failure;
};

size_t supply(char* bytes, size_t size, size_t count, void* state) noexcept {
  Sending& sending = *static_cast<Sending*>(state);
  const size_t taken = std::min(size * count, sending.upload.size - sending.offset);
  try {
    if (taken > 0) {
      sending.upload.read(sending.offset, std::as_writable_bytes(std::span(bytes, taken)));
    }
  } catch (...) {
    sending.failure = std::current_exception();
    return CURL_READFUNC_ABORT;
  }
  sending.offset += taken;
  return taken;
}

void describeUpload(CURL* curl, Sending& sending) {
  curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
  curl_easy_setopt(curl, CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(sending.upload.size));
  curl_easy_setopt(curl, CURLOPT_READFUNCTION, &supply);
  curl_easy_setopt(curl, CURLOPT_READDATA, &sending);
}

void describeTimeouts(CURL* curl, const HttpTimeouts& timeouts) {
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, timeouts.connect.count());
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, timeouts.answer.count());
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME,
                   std::chrono::ceil<std::chrono::seconds>(timeouts.silence).count());
}

void describeRequest(CURL* curl, const HttpCall& call) {
  curl_easy_setopt(curl, CURLOPT_URL, call.url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, std::string(call.method).c_str());
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "tarn");
  curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
  if (call.method == "POST" || !call.body.empty()) {
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(call.body.size()));
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, call.body.data());
  }
  if (call.login) {
    curl_easy_setopt(curl, CURLOPT_USERNAME, call.login->user.c_str());
    curl_easy_setopt(curl, CURLOPT_PASSWORD, call.login->password.reveal().c_str());
  }
  if (call.signing) {
    const auto& [service, region, keys] = *call.signing;
    curl_easy_setopt(curl, CURLOPT_AWS_SIGV4,
                     fmt::format("aws:amz:{}:{}", region, service).c_str());
    curl_easy_setopt(curl, CURLOPT_USERNAME, keys.accessKey.c_str());
    curl_easy_setopt(curl, CURLOPT_PASSWORD, keys.secretKey.reveal().c_str());
  }
}

}  // namespace

HttpClient::Handle HttpClient::takeHandle() const {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) {
    return {curl_easy_init(), curl_easy_cleanup};
  }
  Handle handle = std::move(idle_.back());
  idle_.pop_back();
  return handle;
}

HttpAnswer HttpClient::send(const HttpCall& call) const {
  const HeaderList headers = headersOf(call);
  std::array<char, CURL_ERROR_SIZE> cause{};
  HttpAnswer answer;
  Patience patience{.grace = call.grace};
  Handle handle = takeHandle();
  CURL* const curl = handle.get();
  describeRequest(curl, call);
  describeTrust(curl, trust_);
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  describeTimeouts(curl, timeouts_);
  Sending sending{.upload = call.upload};
  if (call.method == "PUT") {
    describeUpload(curl, sending);
  }
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, &shouldStop);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &patience);
  curl_easy_setopt(curl, CURLOPT_MAXFILESIZE_LARGE, kLargestAnswer);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, &collect);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &answer.body);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, cause.data());
  // On a connection that was kept, curl sends a request again if no answer comes.
  curl_easy_setopt(curl, CURLOPT_FRESH_CONNECT, call.method == "GET" ? 0L : 1L);

  const CURLcode outcome = curl_easy_perform(curl);
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &answer.status);
  const char* location = nullptr;
  curl_easy_getinfo(curl, CURLINFO_REDIRECT_URL, &location);
  answer.location = location != nullptr ? location : "";
  curl_easy_reset(curl);
  if (sending.failure) {
    std::rethrow_exception(sending.failure);
  }
  if (outcome != CURLE_OK) {
    throwIfWorkCancelled();
    if (outcome == CURLE_WRITE_ERROR || outcome == CURLE_FILESIZE_EXCEEDED) {
      throwError(ErrorKind::External, ErrorCode::General, "the answer is too large to hold");
    }
    throwError(ErrorKind::External, ErrorCode::General, "{}",
               cause.front() != '\0' ? cause.data() : curl_easy_strerror(outcome));
  }
  if (const std::scoped_lock lock(mutex_); idle_.size() < kMostIdleHandles) {
    idle_.push_back(std::move(handle));
  }
  return answer;
}

std::string escapeForUrl(std::string_view text) {
  const std::unique_ptr<char, decltype(&curl_free)> escaped(
      curl_easy_escape(nullptr, std::string(text).c_str(), static_cast<int>(text.size())),
      curl_free);
  return escaped.get();
}

std::string unescapePercents(std::string_view text) {
  int size = 0;
  // Given a length of 0, curl looks for the text's terminator.
  const std::unique_ptr<char, decltype(&curl_free)> plain(
      curl_easy_unescape(nullptr, std::string(text).c_str(), static_cast<int>(text.size()), &size),
      curl_free);
  if (!plain) {
    throw std::bad_alloc();
  }
  return {plain.get(), static_cast<size_t>(size)};
}

std::string hostOfUrl(const std::string& url) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  char* host = nullptr;
  curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0);
  curl_url_get(parsed.get(), CURLUPART_HOST, &host, 0);
  const std::unique_ptr<char, decltype(&curl_free)> owned(host, curl_free);
  return host != nullptr ? host : "";
}

void requireHttpUrl(std::string_view url, std::string_view property) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  if ((!url.starts_with("http://") && !url.starts_with("https://")) ||
      curl_url_set(parsed.get(), CURLUPART_URL, std::string(url).c_str(), CURLU_DISALLOW_USER) !=
          CURLUE_OK) {
    throwUser(ErrorCode::WrongArguments,
              "Property '{}' must be a URL that begins with http:// or https://, and has no user "
              "or password in it",
              property);
  }
}

}  // namespace tarn
