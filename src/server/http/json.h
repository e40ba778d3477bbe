// Requests and replies in JSON. A message may quote bytes that are not UTF-8, and those are
// replaced.
#pragma once

#include <nlohmann/json.hpp>

#include "server/http/exchange.h"

namespace tarn::http {

using Json = nlohmann::ordered_json;

std::string compactText(const Json& value);
/// Laid out as Doris does, since scripts search its text.
Reply jsonReply(const Json& value, Status status = Status::Ok);

/// Doris's envelope: its "code" is zero for a success, and otherwise the HTTP status.
Reply success(Json data);
Json envelopeOf(const Error& error);

/// Reads the body. Throws a user error unless it is a small object.
Json objectIn(const Request& request);

}  // namespace tarn::http
