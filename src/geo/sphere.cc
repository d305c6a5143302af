#include "geo/sphere.h"

#include <dlfcn.h>

#include "base/error.h"
#include "base/thread_context.h"
#include "platform/system.h"

namespace nq::geo {
namespace {

const Sphere* LoadModule() {
  void* module = dlopen((ProgramFolder() / "libnearquery_s2.so").c_str(), RTLD_NOW | RTLD_LOCAL);
  void* factory = module == nullptr ? nullptr : dlsym(module, "nearquery_sphere");
  if (factory == nullptr) throw Internal(std::string("cannot load the geography module: ") + dlerror());
  const auto fail = [](const std::string& message) {
    ThreadContext::CheckCancelled();
    throw QueryError(message);
  };
  return reinterpret_cast<SphereFactory>(factory)({fail, ThreadContext::Cancelled});
}

}  // namespace

const Sphere& TheSphere() {
  static const Sphere* const sphere = LoadModule();
  return *sphere;
}

}  // namespace nq::geo
