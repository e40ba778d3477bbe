#include "access/java_controller.h"

#include "base/error.h"

namespace tarn {

std::shared_ptr<const AccessController> openJavaController(const JavaBridge& /*java*/,
                                                           const std::string& /*catalog*/,
                                                           const Properties& /*properties*/) {
  throwUser(ErrorCode::NotSupported, "Tarn does not support access controllers");
}

}  // namespace tarn
