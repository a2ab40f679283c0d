// Calls inside a host program, beside the Eigen line that each replaces. Eigen writes the input
// just before the call, and reads the result just after.
#include "harness/steps.hpp"

#include <actfn/actfn.hpp>
#include <actfn/reference.hpp>

namespace bench {
namespace {

namespace reference = actfn::reference;
using Eigen::ArrayXf;
using Eigen::ArrayXXf;

constexpr float slope = 0.25F;

/// The host's own arrays. A matrix has a column for each slice.
template <class Array>
struct Layer {
  explicit Layer(const Job<float>& job)
      : dy(Array::Map(job.dy, index(job.shape.length), index(job.shape.outer))),
        in(dy),
        out(dy),
        idle(dy),
        bias(*array_of<float>(job.shape.length, bias_of)),
        gates(bias.replicate(3, 1)),
        slopes(ArrayXf::Constant(dy.rows(), slope)),
        prelu(slopes, actfn::Per::Row) {}

  // These two are inlined under any flags, so that they hide as little of the call as they can.
  ACTFN_FLATTEN void produce(const float* x, const Array& before) {
    in = Array::Map(x, dy.rows(), dy.cols()) + before * zero;
  }
  ACTFN_FLATTEN void consume(float* y) const { Array::Map(y, dy.rows(), dy.cols()) = out * one; }

  Array dy, in, out, idle;
  ArrayXf bias, gates, slopes;
  actfn::Prelu<> prelu;
  float zero = 0;
  float one = 1;
};

/// If `is_recurrent`, each input waits for the result before it, so the time is the call's latency.
template <class Array, class Body>
Run hosted(const Job<float>& job, bool is_recurrent, Body body) {
  if (job.shape.inner != 1 || (Array::IsVectorAtCompileTime && job.shape.outer != 1)) return {};
  return [job, is_recurrent, body, layer = Layer<Array>(job)]() mutable {
    layer.produce(job.x, is_recurrent ? layer.out : layer.idle);
    body(layer);
    layer.consume(job.y);
  };
}

/// `exact(x, dy)` gives one slice. `input`, if any, makes the call's argument from x.
template <class Array, class Ours, class Eigens>
void add_hosted(const char* function, Ours ours, Eigens eigens,
                const decltype(Operation::exact)& exact,
                const decltype(Operation::input)& input = {}) {
  for (const bool is_recurrent : {false, true}) {
    const char* const call = is_recurrent ? "recurrent" : "hosted";
    Operation& operation = operations().emplace_back();
    operation.key = {function, call, type_name<float>};
    operation.sliced = true;
    operation.exact = exact;
    operation.input = input;
    operation.cancels = [](Real) { return true; };
    add_prepared<float>(Role::Ours, "actfn", function, call, [=](const Job<float>& job) {
      return hosted<Array>(job, is_recurrent, ours);
    });
    add_prepared<float>(Role::Peer, "Eigen", function, call, [=](const Job<float>& job) {
      return hosted<Array>(job, is_recurrent, eigens);
    });
  }
}

/// `f(x, dy, position)` gives one element.
template <class F>
auto each(F f) {
  return [f](Values x, const Values& dy) {
    for (std::size_t i = 0; i < x.size(); ++i) x[i] = f(x[i], dy[i], i);
    return x;
  };
}

const auto biased_sigmoid =
    each([](Real x, Real, std::size_t i) { return reference::Sigmoid<Real>()(x + bias_of(i)); });

void add_vectors() {
  const auto tanh = each([](Real x, Real, std::size_t) { return std::tanh(x); });
  add_hosted<ArrayXf>(
      "Tanh", [](auto& l) { l.out = actfn::Tanh<>()(l.in); }, [](auto& l) { l.out = l.in.tanh(); },
      tanh);
  const auto relu = each([](Real x, Real, std::size_t) { return reference::Relu<Real>()(x); });
  add_hosted<ArrayXf>(
      "Relu", [](auto& l) { l.out = actfn::Relu<>()(l.in); },
      [](auto& l) { l.out = l.in.max(0.F); }, relu);
  const auto affine = [](const auto& l) { return l.one * l.in + l.idle * l.zero; };
  add_hosted<ArrayXf>(
      "TanhOfExpression", [affine](auto& l) { l.out = actfn::Tanh<>()(affine(l)); },
      [affine](auto& l) { l.out = affine(l).tanh(); }, tanh);
  add_hosted<ArrayXf>(
      "ReluOfExpression", [affine](auto& l) { l.out = actfn::Relu<>()(affine(l)); },
      [affine](auto& l) { l.out = affine(l).max(0.F); }, relu);
  const auto sum = [](const auto& l) {
    const Eigen::Index n = l.in.size();
    return l.in.head(n) + l.gates.segment(n, n);
  };
  add_hosted<ArrayXf>(
      "SigmoidOfSum", [sum](auto& l) { l.out = actfn::Sigmoid<>()(sum(l)); },
      [sum](auto& l) { l.out = sum(l).logistic(); }, biased_sigmoid);
  add_hosted<ArrayXf>(
      "TanhBackward", [](auto& l) { l.out = actfn::Tanh<>().backward_from_output(l.in, l.dy); },
      [](auto& l) { l.out = l.dy * (1 - l.in.square()); },
      each([](Real x, Real dy, std::size_t) { return dy * reference::Tanh<Real>().derivative(x); }),
      [tanh](const Values& x) { return tanh(x, x); });
}

void add_matrices() {
  const reference::Softmax<Real> softmax;
  add_hosted<ArrayXXf>(
      "Softmax", [](auto& l) { l.out = actfn::Softmax<>(actfn::Each::Column)(l.in); },
      [](auto& l) {
        for (Eigen::Index j = 0; j < l.in.cols(); ++j) {
          l.out.col(j) = (l.in.col(j) - l.in.col(j).maxCoeff()).exp();
          l.out.col(j) *= 1 / l.out.col(j).sum();
        }
      },
      [softmax](const Values& x, const Values&) { return softmax(x); });
  add_hosted<ArrayXXf>(
      "SoftmaxBackward",
      [](auto& l) {
        l.out = actfn::Softmax<>(actfn::Each::Column).backward_from_output(l.in, l.dy);
      },
      [](auto& l) {
        for (Eigen::Index j = 0; j < l.in.cols(); ++j) {
          l.out.col(j) = l.in.col(j) * (l.dy.col(j) - (l.in.col(j) * l.dy.col(j)).sum());
        }
      },
      [softmax](const Values& x, const Values& dy) { return softmax.backward(x, dy); }, softmax);
  add_hosted<ArrayXXf>(
      "BiasSigmoid", [](auto& l) { l.out = actfn::Sigmoid<>()(l.in.colwise() + l.bias); },
      [](auto& l) {
        for (Eigen::Index j = 0; j < l.in.cols(); ++j) {
          l.out.col(j) = (l.in.col(j) + l.bias).logistic();
        }
      },
      biased_sigmoid);
  add_hosted<ArrayXXf>(
      "Prelu", [](auto& l) { l.out = l.prelu(l.in); },
      [](auto& l) {
        for (Eigen::Index j = 0; j < l.in.cols(); ++j) {
          l.out.col(j) = l.in.col(j).max(0.F) + l.slopes * l.in.col(j).min(0.F);
        }
      },
      each([](Real x, Real, std::size_t) { return reference::LeakyRelu<Real>(slope)(x); }));
}

const Registrar registrar([] {
  add_vectors();
  add_matrices();
});

}  // namespace
}  // namespace bench
