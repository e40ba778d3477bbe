#pragma once

#include "server/http/routes.h"

namespace tarn::http {

/// Checks who is calling, and lets the path's route answer. It throws only Disconnected.
Reply route(Call call);

}  // namespace tarn::http
