#include "server/tls.h"

#include <utility>

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include "base/error.h"

namespace tarn {
namespace {

template <typename T, auto kFree>
using Owned = std::unique_ptr<T, std::integral_constant<decltype(kFree), kFree>>;

void require(bool succeeded, std::string_view failure) {
  if (!succeeded) {
    const char* reason = ERR_reason_error_string(ERR_get_error());
    throwUser(ErrorCode::WrongArguments, "{} ({})", failure,
              reason == nullptr ? "no reason is known" : reason);
  }
}

Owned<BIO, BIO_free> readerOf(std::string_view text) {
  return Owned<BIO, BIO_free>(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

/// OpenSSL's own would ask on the terminal.
int giveNoPassphrase(char* /*buffer*/, int /*size*/, int /*isWriting*/, void* /*argument*/) {
  return -1;
}

void useCertificates(SSL_CTX* context, std::string_view pem) {
  const auto reader = readerOf(pem);
  const auto next = [&] {
    return Owned<X509, X509_free>(
        PEM_read_bio_X509(reader.get(), nullptr, giveNoPassphrase, nullptr));
  };
  const auto own = next();
  require(own != nullptr, "The TLS certificate is not one in PEM");
  require(SSL_CTX_use_certificate(context, own.get()) == 1, "Cannot use the TLS certificate");
  while (const auto signer = next()) {
    require(SSL_CTX_add1_chain_cert(context, signer.get()) == 1,
            "Cannot use a later certificate of the TLS chain");
  }
  require(ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE,
          "A later certificate of the TLS chain is damaged");
  ERR_clear_error();
}

void useKey(SSL_CTX* context, const Secret& pem) {
  const Owned<EVP_PKEY, EVP_PKEY_free> key(
      PEM_read_bio_PrivateKey(readerOf(pem.reveal()).get(), nullptr, giveNoPassphrase, nullptr));
  require(key != nullptr, "The TLS key is not a private key in PEM without a passphrase");
  require(
      SSL_CTX_use_PrivateKey(context, key.get()) == 1 && SSL_CTX_check_private_key(context) == 1,
      "The TLS key does not belong to the certificate");
}

}  // namespace

TlsContext::TlsContext(TlsOptions options)
    : options_(std::move(options)), context_(SSL_CTX_new(TLS_server_method()), SSL_CTX_free) {
  SSL_CTX* context = context_.get();
  require(context != nullptr, "Cannot set up TLS");
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_CIPHER_SERVER_PREFERENCE);
  // An idle connection then holds no buffer for writing, and one that has ended holds nothing.
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  useCertificates(context, options_.certificates);
  useKey(context, options_.key);
}

TlsStream::TlsStream(const TlsContext& context, int descriptor)
    : stream_(SSL_new(context.context_.get()), SSL_free) {
  if (stream_ == nullptr || SSL_set_fd(stream_.get(), descriptor) != 1) {
    throw std::bad_alloc();
  }
}

bool TlsStream::accept() {
  return SSL_accept(stream_.get()) == 1;
}

size_t TlsStream::readSome(std::span<char> bytes) {
  size_t count = 0;
  return SSL_read_ex(stream_.get(), bytes.data(), bytes.size(), &count) == 1 ? count : 0;
}

bool TlsStream::hasUnread() const {
  return SSL_has_pending(stream_.get()) == 1;
}

size_t TlsStream::writeSome(std::string_view bytes) {
  size_t count = 0;
  return SSL_write_ex(stream_.get(), bytes.data(), bytes.size(), &count) == 1 ? count : 0;
}

}  // namespace tarn
