#include "sql/redaction.h"

#include <array>
#include <vector>

#include <re2/re2.h>

#include "base/names.h"
#include "base/secret_names.h"
#include "sql/lexer.h"

namespace tarn {
namespace {

bool namesSecret(const Token& token) {
  const bool isQuoted = token.kind == TokenKind::String || token.kind == TokenKind::QuotedName;
  const std::string key = isQuoted ? unquote(token) : std::string(token.text);
  return isSecretProperty(key) || isJdbcUrl(key);
}

/// `shown` is a copy of `sql`, of which `part` is a part.
void hide(std::string_view part, std::string_view sql, std::string& shown) {
  shown.replace(part.data() - sql.data(), part.size(), part.size(), '*');
}

std::string_view withinQuotes(const Token& token) {
  return token.text.substr(1, token.text.size() - (token.kind == TokenKind::String ? 2 : 1));
}

/// Finds users' passwords, also in the forms that Tarn refuses.
class PasswordWatch {
 public:
  /// Whether the token, the next of the text, comes where a password may stand.
  bool isPassword(const Token& token) {
    const bool followsVerb = previous_ == "CREATE" || previous_ == "ALTER" || previous_ == "SET";
    const bool opensAnywhere =
        (previous_ == "IDENTIFIED" && (token.key == "BY" || token.key == "WITH")) ||
        (previous_ == "PASSWORD" && token.key == "(");
    const bool opensHere = token.key == "IDENTIFIED" || token.key == "BY" ||
                           token.key == "PASSWORD" || token.key == "=";
    const bool closes = token.key == "COMMENT" || token.key == "ROLE" || token.key == ")";
    if (token.key == ";") {
      isAboutUser_ = isOpen_ = false;
    } else if (followsVerb && (token.key == "USER" || token.key == "PASSWORD")) {
      isAboutUser_ = true;
    } else {
      isOpen_ = opensAnywhere || (isAboutUser_ && opensHere) || (isOpen_ && !closes);
    }
    previous_ = token.key;
    return isOpen_;
  }

 private:
  bool isAboutUser_ = false;
  bool isOpen_ = false;
  std::string previous_;
};

class CipherWatch {
 public:
  /// Whether the token, the next of the text, lies within the key or the vector of a cipher's call.
  bool isInKey(const Token& token) {
    if (token.key == "(" || token.key == "[") {
      const bool isOuterKey = !open_.empty() && open_.back().isInKey();
      open_.push_back({.isCipher = followsCipher_, .isWithinKey = isOuterKey});
    } else if (!open_.empty() && (token.key == ")" || token.key == "]")) {
      open_.pop_back();
    } else if (!open_.empty() && token.key == ",") {
      ++open_.back().argument;
    }
    followsCipher_ = token.key == "AES_ENCRYPT" || token.key == "AES_DECRYPT";
    return !open_.empty() && open_.back().isInKey();
  }

 private:
  struct Bracket {
    bool isCipher = false;
    bool isWithinKey = false;
    size_t argument = 0;

    bool isInKey() const { return isWithinKey || (isCipher && (argument == 1 || argument == 2)); }
  };

  std::vector<Bracket> open_;
  bool followsCipher_ = false;
};

}  // namespace

std::string shownValue(std::string_view key, std::string value) {
  if (isJdbcUrl(key)) {
    // Drivers take name=secret, //user:secret@ and Oracle's :user/secret@.
    static const RE2 kParameter(
        R"((?i)((?:password|pwd|secret|token)\s*=\s*)(?:\{(?:[^}]|\}\})*\}|[^&;]*))");
    static const RE2 kLogin(R"((//[^/:@?;]*:|:[^:/@]+/)[^?;]*@)");
    RE2::GlobalReplace(&value, kParameter, "\\1*XXX");
    RE2::Replace(&value, kLogin, "\\1*XXX@");
  }
  return isSecretProperty(key) ? "*XXX" : value;
}

std::string withoutSecrets(std::string_view sql) {
  std::string shown(sql);
  Lexer lexer(sql);
  PasswordWatch watch;
  bool followsKey = false;
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
    const bool isString = token.kind == TokenKind::String;
    if ((watch.isPassword(token) || followsKey) && isString) {
      hide(withinQuotes(token), sql, shown);
    }
    followsKey = token.key == "=" ? followsKey : isString && namesSecret(token);
  }
  return shown;
}

std::string withoutCipherKeys(std::string_view sql) {
  std::string shown(sql);
  if (!toLowerAscii(sql).contains("aes_")) {
    return shown;
  }
  Lexer lexer(sql);
  CipherWatch watch;
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
    if (watch.isInKey(token) && token.key.empty() && token.kind != TokenKind::QuotedName) {
      hide(token.kind == TokenKind::String ? withinQuotes(token) : token.text, sql, shown);
    }
  }
  return shown;
}

std::string withoutLikelySecrets(std::string_view sql) {
  std::string shown = withoutCipherKeys(sql);
  Lexer lexer(sql);
  PasswordWatch watch;
  bool isInValue = false;
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
    const bool isLayout = token.key == "IDENTIFIED" || token.key == "BY" || token.key == "=";
    if (watch.isPassword(token) && !isLayout) {
      hide(token.text, sql, shown);
    } else if (!isInValue) {
      isInValue = namesSecret(token);
    } else if (token.kind == TokenKind::String || token.kind == TokenKind::Unterminated) {
      hide(withinQuotes(token), sql, shown);
      isInValue = false;
    } else if (token.key == "," || token.key == ")") {
      isInValue = false;
    } else if (token.key != "=" && token.key != ":") {
      hide(token.text, sql, shown);
    }
  }
  return shown;
}

std::string withoutUrlSecrets(std::string text) {
  static const RE2 kSecret(
      R"(://[^/:@\s'"]*:([^/@\s'"]+)@|[?&](?i:sig|x-\w+-signature|x-amz-security-token)=([^&\s'"]+))");
  std::array<std::string_view, 3> groups;
  for (size_t from = 0;
       kSecret.Match(text, from, text.size(), RE2::UNANCHORED, groups.data(), groups.size());) {
    hide(groups[1].empty() ? groups[2] : groups[1], text, text);
    from = groups[0].end() - text.data();
  }
  return text;
}

}  // namespace tarn
