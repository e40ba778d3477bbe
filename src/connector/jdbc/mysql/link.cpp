#include "connector/jdbc/mysql/link.h"

#include <cerrno>
#include <filesystem>
#include <utility>

#include <dlfcn.h>
#include <errmsg.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/work_scope.h"

namespace tarn::jdbc::mysql {
namespace {

/// The others send a password as it is, or use the terminal or the tickets of Tarn's own account.
constexpr const char* kLoginMethods =
    "mysql_native_password,caching_sha2_password,sha256_password,client_ed25519,parsec";

/// They lie beside the library, which itself would look where it was first installed.
std::filesystem::path pluginFolder() {
  Dl_info library{};
  check(dladdr(reinterpret_cast<void*>(&mysql_init), &library) != 0, "a function has a file");
  return std::filesystem::path(library.dli_fname).parent_path() / "plugin";
}

void configure(MYSQL* connection, const Destination& destination) {
  const my_bool usesTls = destination.tls != Tls::Disabled ? 1 : 0;
  const my_bool verifies = destination.tls == Tls::Verified ? 1 : 0;
  const unsigned protocol = MYSQL_PROTOCOL_TCP;
  const unsigned sendsFiles = 0;
  mysql_options(connection, MYSQL_OPT_PROTOCOL, &protocol);
  mysql_options(connection, MYSQL_OPT_LOCAL_INFILE, &sendsFiles);
  mysql_options(connection, MYSQL_SET_CHARSET_NAME, "utf8mb4");
  mysql_options(connection, MARIADB_OPT_RESTRICTED_AUTH, kLoginMethods);
  mysql_options(connection, MYSQL_PLUGIN_DIR, pluginFolder().c_str());
  mysql_options(connection, MYSQL_OPT_SSL_ENFORCE, &usesTls);
  mysql_options(connection, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verifies);
  if (destination.authorityFile) {
    mysql_options(connection, MYSQL_OPT_SSL_CA, destination.authorityFile->c_str());
  }
}

/// The one that this thread is calling the library for, whose callback has no other way to it.
thread_local Link* calling = nullptr;

}  // namespace

auto Link::call(auto function, auto... arguments) {
  calling = this;
  const auto result = function(arguments...);
  calling = nullptr;
  return result;
}

int Link::await(int socket, char isRead, int /*timeout*/) {
  if (calling == nullptr) {
    return 0;
  }
  if (awaitSocket(socket, isRead != 0 ? POLLIN : POLLOUT, after(calling->patience_)) == 0) {
    calling->hasGivenUp_ = true;
    errno = ETIMEDOUT;
  }
  return calling->hasGivenUp_ ? 0 : 1;
}

Link::Link(Destination destination)
    : destination_(std::move(destination)),
      handle_(mysql_init(nullptr), mysql_close),
      result_(nullptr, mysql_free_result),
      patience_(destination_.patience.connect) {
  MYSQL* connection = handle_.get();
  configure(connection, destination_);
  mysql_optionsv(connection, MARIADB_OPT_IO_WAIT, &await);
  if (call(mysql_real_connect, connection, destination_.address.host.c_str(),
           destination_.user.c_str(), destination_.password.reveal().c_str(), nullptr,
           destination_.address.port, nullptr, 0) == nullptr) {
    fail();
  }
  if (destination_.tls >= Tls::Required && mysql_get_ssl_cipher(connection) == nullptr) {
    throw ServerLost("The server does not offer TLS, which 'jdbc_url' requires");
  }
  // The library itself lets a server on this machine pass.
  unsigned faults = 0;
  mariadb_get_infov(connection, MARIADB_TLS_VERIFY_STATUS, &faults);
  if (destination_.tls == Tls::Verified && faults != MARIADB_TLS_VERIFY_OK) {
    throw ServerLost("The server's certificate is not trusted for this host");
  }
  // Otherwise TLS would wait in the kernel, and never call await().
  const int socket = mysql_get_socket(connection);
  ::fcntl(socket, F_SETFL, ::fcntl(socket, F_GETFL) | O_NONBLOCK);
  patience_ = destination_.patience.answer;
}

Link::~Link() {
  if (!isRunning_) {
    return;
  }
  // Otherwise the library would read the result to its end.
  ::shutdown(mysql_get_socket(handle_.get()), SHUT_RDWR);
  // A server that is computing does not notice that its client has gone.
  Cancellation never;
  const WorkScope scope(never);
  destination_.patience = {kShortPatience, kShortPatience};
  try {
    Link other(destination_);
    other.execute(fmt::format("KILL QUERY {}", mysql_thread_id(handle_.get())));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it has ended, or cannot be reached.
  }
}

std::vector<std::vector<std::string>> Link::run(const std::string& sql) {
  send(sql);
  std::vector<std::vector<std::string>> rows;
  for (std::span<const Cell> row = nextRow(); !row.empty(); row = nextRow()) {
    rows.emplace_back(row.begin(), row.end());
  }
  return rows;
}

bool Link::ping() {
  const auto usual = std::exchange(patience_, kShortPatience);
  const int failed = call(mysql_ping, handle_.get());
  patience_ = usual;
  return failed == 0;
}

void Link::send(const std::string& sql) {
  isRunning_ = true;
  execute(sql);
  result_.reset(call(mysql_use_result, handle_.get()));
  if (!result_ && mysql_field_count(handle_.get()) > 0) {
    fail();
  }
  isRunning_ = result_ != nullptr;
}

void Link::execute(const std::string& sql) {
  if (call(mysql_real_query, handle_.get(), sql.data(), sql.size()) != 0) {
    fail();
  }
}

std::span<const Link::Cell> Link::nextRow() {
  if (!result_) {
    return {};
  }
  MYSQL_ROW texts = call(mysql_fetch_row, result_.get());
  if (texts == nullptr) {
    if (mysql_errno(handle_.get()) != 0 || hasGivenUp_) {
      fail();
    }
    result_.reset();
    isRunning_ = false;
    return {};
  }
  const auto* sizes = mysql_fetch_lengths(result_.get());
  row_.resize(mysql_num_fields(result_.get()));
  for (size_t column = 0; column < row_.size(); ++column) {
    row_[column] = texts[column] == nullptr ? Cell() : Cell(texts[column], sizes[column]);
  }
  return row_;
}

void Link::fail() {
  if (hasGivenUp_) {
    throwSilent();
  }
  // Its number may be another connection's by now, so it must not be killed.
  isRunning_ = false;
  const unsigned code = mysql_errno(handle_.get());
  const std::string message = mysql_error(handle_.get());
  if (code >= CR_MIN_ERROR && code <= CR_MAX_ERROR) {
    throw ServerLost(message);
  }
  throw Error(ErrorKind::External, ErrorCode::General, message);
}

}  // namespace tarn::jdbc::mysql
