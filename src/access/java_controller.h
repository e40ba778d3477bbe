// The access controllers that live in the Java bridge: Apache Ranger's, and users' own classes.
#pragma once

#include <memory>
#include <string>

#include "access/access_controller.h"
#include "base/properties.h"

namespace tarn {

struct JavaOptions;

/// `properties` are all the catalog's that begin with "access_controller.", with that start. It
/// throws a user error if they name no controller that can be made.
std::shared_ptr<const AccessController> openJavaController(const JavaOptions& java,
                                                           const std::string& catalog,
                                                           const Properties& properties);

}  // namespace tarn
