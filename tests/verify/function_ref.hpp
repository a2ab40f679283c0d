// A reference to any callable. It compiles much faster than std::function, of which the tests would
// need hundreds.
#pragma once

namespace oracle {

template <class Signature>
class FunctionRef;

/// For parameters only: it must not outlive the callable.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <class F>
  FunctionRef(const F& f)
      : f_(&f), call_([](const void* erased, Arguments... arguments) -> Result {
          return (*static_cast<const F*>(erased))(arguments...);
        }) {}

  Result operator()(Arguments... arguments) const { return call_(f_, arguments...); }

 private:
  const void* f_;
  Result (*call_)(const void*, Arguments...);
};

}  // namespace oracle
