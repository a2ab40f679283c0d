// <actfn/libtorch.hpp>, against LibTorch's own functions and finite differences.
#include <ATen/FunctionalTensorWrapper.h>
#include <ATen/LegacyBatchedTensorImpl.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/csrc/jit/frontend/tracer.h>
#include <torch/nn/modules/container/sequential.h>
#include <torch/nn/modules/linear.h>
#include <torch/optim/sgd.h>
#include <torch/serialize.h>

#include <actfn/libtorch.hpp>
#include <mutex>
#include <set>
#include <sstream>
#include <thread>

#undef CHECK  // LibTorch's, for logging.
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

namespace {

using actfn::libtorch::forward;
using actfn::libtorch::Module;
using at::Tensor;
using Catch::Matchers::ContainsSubstring;
using Function = std::function<Tensor(const Tensor&)>;

#define FUNCTION_OF_X(...) Function([=](const Tensor& x) { return __VA_ARGS__; })

template <class F, class... Axis>
Function bind_functor(const F& f, Axis... axis) {
  return FUNCTION_OF_X(forward(f, x, axis...));
}

Tensor make_random_tensor(at::IntArrayRef sizes, at::ScalarType type = at::kDouble) {
  return (2 * torch::randn(sizes, at::kDouble)).to(type);
}

Tensor compute_gradient(const Tensor& y, const Tensor& x, const Tensor& dy) {
  return torch::autograd::grad({y}, {x}, {dy}, true, /*create_graph=*/true)[0];
}

/// max |actual - expected| / max |expected|.
double compute_relative_error(const Tensor& actual, const Tensor& expected) {
  REQUIRE(actual.sizes() == expected.sizes());
  return ((actual - expected).abs().max() / (expected.abs().max() + 1e-30)).item<double>();
}

/// The central difference of the scalar f() with respect to each element of x.
Tensor compute_finite_differences(const std::function<Tensor()>& f, const Tensor& x) {
  constexpr double step = 1e-6;
  const Tensor flat = x.variable_data().view(-1);  // Autograd does not see these writes.
  const Tensor derivatives = torch::empty_like(flat);
  for (std::int64_t i = 0; i < flat.numel(); ++i) {
    const auto original = flat[i].item<double>();
    const auto evaluate_at = [&](double offset) {
      return flat[i].fill_(original + offset), f().item<double>();
    };
    derivatives[i].fill_((evaluate_at(step) - evaluate_at(-step)) / (2 * step));
    flat[i].fill_(original);
  }
  return derivatives.view_as(x);
}

void check_finite_differences(const Function& f) {
  const Tensor x = make_random_tensor({2, 3, 4}).requires_grad_();
  const Tensor dy = make_random_tensor({2, 3, 4}).requires_grad_();
  const Tensor g = make_random_tensor({2, 3, 4});
  const Tensor dx = compute_gradient(f(x), x, dy);
  const auto project_gradient = [&] { return (compute_gradient(f(x), x, dy) * g).sum(); };
  CHECK(compute_relative_error(
            dx, compute_finite_differences([&] { return (f(x) * dy).sum(); }, x)) < 1e-6);
  CHECK(compute_relative_error(compute_gradient(dx, x, g),
                               compute_finite_differences(project_gradient, x)) < 1e-6);
  CHECK(compute_relative_error(compute_gradient(dx, dy, g),
                               compute_finite_differences(project_gradient, dy)) < 1e-6);
}

/// The value and the gradient, against those of `expected` in double.
void check_against_reference(const Function& f, const Function& expected, const Tensor& input,
                             double tolerance) {
  const Tensor x = input.detach().requires_grad_();
  const Tensor dy = make_random_tensor(x.sizes(), x.scalar_type());
  const Tensor x_double = x.detach().to(at::kDouble).requires_grad_();
  const Tensor y = f(x);
  CHECK(y.scalar_type() == x.scalar_type());
  CHECK(compute_relative_error(y, expected(x_double)) <= tolerance);
  CHECK(compute_relative_error(
            compute_gradient(y, x, dy),
            compute_gradient(expected(x_double), x_double, dy.to(at::kDouble))) <= tolerance);
}

/// A user's kernel, scale * x^3, with no second derivative.
struct Cube {
  double scale;

  template <class Batch>
  Batch value(Batch x) const {
    return scale * x * x * x;
  }
  template <class Batch>
  Batch derivative(Batch x) const {
    return 3 * scale * x * x;
  }
  template <class Batch>
  std::array<Batch, 1> parameter_derivatives(Batch x) const {
    return {x * x * x};
  }
  [[nodiscard]] std::array<double, 1> parameters() const { return {scale}; }
};

/// min(slope * x, cap), where only the slope is learnable.
struct CappedLinear {
  double slope = 1;
  double cap = 6;

  template <class Batch>
  Batch value(Batch x) const {
    return min(slope * x, Batch(cap));
  }
  template <class Batch>
  Batch derivative(Batch x) const {
    return select(slope * x < Batch(cap), Batch(slope), Batch(0));
  }
  template <class Batch>
  std::array<Batch, 1> parameter_derivatives(Batch x) const {
    return {select(slope * x < Batch(cap), x, Batch(0))};
  }
  std::array<double, 1> parameters() const { return {slope}; }
  CappedLinear with_parameters(const std::array<double, 1>& learned) const {
    return {learned[0], cap};
  }
};

/// A functor whose constructor has a default for the member that is not learned.
struct CappedLinearFunctor : actfn::Activation<CappedLinear, double> {
  explicit CappedLinearFunctor(double slope, double cap = 6) : Activation({slope, cap}) {}
};

/// A functor whose constructor does not take the values that `parameters()` returns.
struct PercentCube : actfn::Activation<Cube, double> {
  explicit PercentCube(double percent) : Activation(Cube{percent / 100}) {}
};

/// Enables forward-mode differentiation for its lifetime.
struct ForwardModeScope {
  const std::uint64_t level = torch::autograd::forward_ad::enter_dual_level();

  ~ForwardModeScope() { torch::autograd::forward_ad::exit_dual_level(level); }

  void set_tangent(const Tensor& x) const {
    x._set_fw_grad(at::ones_like(x), level, /*is_inplace_op=*/false);
  }
};

/// The identity, which records the threads that run it.
struct ThreadRecorder {
  static inline std::mutex mutex;
  static inline std::set<std::thread::id> threads;

  template <class Batch>
  static Batch value(Batch x) {
    const std::lock_guard lock(mutex);
    threads.insert(std::this_thread::get_id());
    return x;
  }
  template <class Batch>
  static Batch derivative(Batch /*x*/) {
    return Batch(1);
  }
};

const actfn::Prelu<double> prelu(std::vector{0.1, -0.5, 2.0}, actfn::Per::Row);

}  // namespace

TEST_CASE("values and gradients are LibTorch's, and match finite differences to second order") {
  using namespace actfn;
  const Tensor slopes = torch::tensor({0.1, -0.5, 2.0}, at::kDouble);
  const std::map<std::string, std::pair<Function, Function>> pairs{
      {"relu", {bind_functor(Relu<double>()), FUNCTION_OF_X(at::relu(x))}},
      {"relu6", {bind_functor(Relu6<double>()), FUNCTION_OF_X(at::relu6(x))}},
      {"hardshrink", {bind_functor(HardShrink<double>()), FUNCTION_OF_X(at::hardshrink(x))}},
      {"leaky relu",
       {bind_functor(LeakyRelu<double>(-0.3)), FUNCTION_OF_X(at::leaky_relu(x, -0.3))}},
      {"sptlu",
       {bind_functor(Sptlu<double>()), FUNCTION_OF_X(at::min(x, 2 * (2.75 - x)).clamp(0, 1.5))}},
      {"elu", {bind_functor(Elu<double>(0.7)), FUNCTION_OF_X(at::elu(x, 0.7))}},
      {"sigmoid", {bind_functor(Sigmoid<double>()), FUNCTION_OF_X(at::sigmoid(x))}},
      {"tanh", {bind_functor(Tanh<double>()), FUNCTION_OF_X(at::tanh(x))}},
      {"gelu", {bind_functor(Gelu<double>()), FUNCTION_OF_X(at::gelu(x))}},
      {"mish", {bind_functor(Mish<double>()), FUNCTION_OF_X(at::mish(x))}},
      {"swish", {bind_functor(Swish<double>(1.7)), FUNCTION_OF_X(x * at::sigmoid(1.7 * x))}},
      {"prelu", {bind_functor(::prelu, 1), FUNCTION_OF_X(at::prelu(x, slopes))}},
      {"softmax", {bind_functor(Softmax<double>(0.7), 1), FUNCTION_OF_X(at::softmax(x / 0.7, 1))}},
      {"log softmax",
       {bind_functor(LogSoftmax<double>(0.7), -1), FUNCTION_OF_X(at::log_softmax(x / 0.7, -1))}}};
  torch::manual_seed(1);
  for (const auto& [name, pair] : pairs) {
    INFO(name);
    check_against_reference(pair.first, pair.second, make_random_tensor({5, 3, 37}), 1e-13);
    check_finite_differences(pair.first);
  }
}

TEMPLATE_TEST_CASE("each narrower type works, to second order", "", float, actfn::Float16,
                   Eigen::bfloat16) {
  const bool is_float = std::is_same_v<TestType, float>;
  const bool is_half = std::is_same_v<TestType, actfn::Float16>;
  const at::ScalarType type = is_float ? at::kFloat : is_half ? at::kHalf : at::kBFloat16;
  const double tolerance = 4 * (is_float ? 0x1p-23 : is_half ? 0x1p-10 : 0x1p-7);
  torch::manual_seed(2);
  for (const auto& [f, expected] :
       {std::pair{bind_functor(actfn::Gelu<TestType>()), FUNCTION_OF_X(at::gelu(x))},
        std::pair{bind_functor(actfn::Softmax<TestType>(), 1), FUNCTION_OF_X(at::softmax(x, 1))}}) {
    const Tensor x = make_random_tensor({7, 45}, type).requires_grad_();
    check_against_reference(f, expected, x, tolerance);
    const Tensor x_double = x.detach().to(at::kDouble).requires_grad_();
    const Tensor g = make_random_tensor(x.sizes(), type);
    const Tensor g_double = g.to(at::kDouble);
    CHECK(compute_relative_error(
              compute_gradient(compute_gradient(f(x), x, g), x, g),
              compute_gradient(compute_gradient(expected(x_double), x_double, g_double), x_double,
                               g_double)) < 2 * tolerance);
  }
}

TEST_CASE("permuted, sliced and broadcast tensors work, and a dense tensor keeps its strides") {
  torch::manual_seed(3);
  const auto draw_index = [](std::int64_t count) { return at::randint(count, {}).item<int64_t>(); };
  for (int trial = 0; trial < 60; ++trial) {
    const Tensor order = at::randperm(4);
    const std::int64_t max_size = trial < 6 ? 3000 : 4;
    const Tensor base = make_random_tensor({1 + draw_index(max_size), 1 + draw_index(4),
                                            1 + draw_index(4), 1 + draw_index(9)})
                            .permute({order.const_data_ptr<std::int64_t>(), 4});
    const std::int64_t axis = draw_index(8) - 4;
    INFO("trial " << trial << ", sizes " << base.sizes() << ", axis " << axis);
    const Function tanh = bind_functor(actfn::Tanh<double>());
    const Function softmax = bind_functor(actfn::Softmax<double>(), axis);
    CHECK(tanh(base).strides() == base.strides());
    CHECK(softmax(base).strides() == base.strides());
    for (const Tensor& view : {base, base.slice(draw_index(4), 0, {}, 2), at::_neg_view(base),
                               base.narrow(draw_index(4), 0, 1).expand_as(base)}) {
      check_against_reference(tanh, FUNCTION_OF_X(at::tanh(x)), view, 1e-11);
      check_against_reference(softmax, FUNCTION_OF_X(at::softmax(x, axis)), view, 1e-11);
    }
  }
}

TEST_CASE("a scalar, an empty tensor and the gradient of a sum work") {
  for (const auto& [f, expected] :
       {std::pair{bind_functor(actfn::Tanh<double>()), FUNCTION_OF_X(at::tanh(x))},
        std::pair{bind_functor(actfn::LogSoftmax<double>(), -1),
                  FUNCTION_OF_X(at::log_softmax(x, -1))}}) {
    for (const Tensor& x :
         {make_random_tensor({}), make_random_tensor({0}), make_random_tensor({3, 0}),
          make_random_tensor({0, 3}), make_random_tensor({2, 3})}) {
      x.requires_grad_();
      CHECK(f(x).sizes() == x.sizes());
      CHECK(
          compute_gradient(f(x).sum(), x, {}).allclose(compute_gradient(expected(x).sum(), x, {})));
    }
  }
}

TEST_CASE("a gradient keeps its tail") {
  const Tensor x = torch::tensor({40.0}, at::kDouble).requires_grad_();
  const Tensor slope = compute_gradient(forward(actfn::Sigmoid<double>(), x), x, {});
  CHECK(compute_relative_error(slope, at::exp(-x)) < 1e-12);
  CHECK(compute_relative_error(compute_gradient(slope, x, {}), -at::exp(-x)) < 1e-12);
}

TEST_CASE("a masked element has no gradient of either order, whatever its dy") {
  const double inf = std::numeric_limits<double>::infinity();
  for (const Function& f :
       {bind_functor(actfn::Softmax<double>(), 0), bind_functor(actfn::LogSoftmax<double>(), 0)}) {
    const auto compute_gradients = [&](std::int64_t count) {
      const auto make_prefix = [&](at::ArrayRef<double> values) {
        return at::tensor(values).narrow(0, 0, count).requires_grad_();
      };
      const Tensor x = make_prefix({1, 2, -inf});
      const Tensor dy = make_prefix({3, -1, inf});
      const Tensor dx = compute_gradient(f(x), x, dy);
      return at::stack({dx, compute_gradient(dx, x, make_prefix({2, 5, 7})),
                        compute_gradient(dx, dy, make_prefix({2, 5, 7}))});
    };
    CHECK(compute_relative_error(compute_gradients(3), at::pad(compute_gradients(2), {0, 1})) <
          1e-14);
  }
}

TEST_CASE("backward saves one tensor without a copy, and detects an in-place change to it") {
  const Tensor leaf =
      make_random_tensor({2, 3, 4, 5}).to(at::MemoryFormat::ChannelsLast).requires_grad_();
  for (const auto& [f, saves_input] : {std::pair{bind_functor(actfn::Relu<double>()), false},
                                       std::pair{bind_functor(actfn::Softmax<double>(), 1), false},
                                       std::pair{bind_functor(actfn::Sigmoid<double>()), true}}) {
    const Tensor x = leaf * 2;
    const Tensor y = f(x);
    CHECK((x.storage().use_count() > 1 || x.use_count() > 1) == saves_input);
    (saves_input ? y : x).detach().zero_();
    CHECK(compute_gradient(y, leaf, leaf).equal(compute_gradient(f(leaf * 2), leaf, leaf)));
    (saves_input ? x : y).detach().zero_();
    CHECK_THROWS_WITH(compute_gradient(y, leaf, leaf),
                      ContainsSubstring("modified by an inplace operation"));
  }
  const torch::NoGradGuard no_gradients;
  CHECK_FALSE(forward(actfn::Relu<double>(), leaf).requires_grad());
}

TEST_CASE("a large tensor runs on ATen's threads, with bit-identical results") {
  torch::manual_seed(4);
  const Tensor x = make_random_tensor({301, 3, 101}).requires_grad_();
  const Tensor dy = make_random_tensor(x.sizes());
  const auto compute_results = [&](int threads) {
    at::set_num_threads(threads);
    ThreadRecorder::threads.clear();
    forward(actfn::Activation<ThreadRecorder, double>(), x);
    CHECK(ThreadRecorder::threads.size() == static_cast<std::size_t>(threads));
    Module swish(actfn::Swish<double>(1.7));
    Module leaky(prelu, 1);
    const Tensor y = forward(actfn::Softmax<double>(), leaky(swish(x)), 2);
    return at::cat({y.flatten(), compute_gradient(y, x, dy).flatten(),
                    compute_gradient(y, swish->weight, dy),
                    compute_gradient(y, leaky->weight, dy)});
  };
  CHECK(compute_results(2).equal(compute_results(1)));

  const Tensor slopes = Module(prelu, 1)->weight;
  Module leaky(prelu, 1);
  CHECK(compute_relative_error(compute_gradient(leaky(x), leaky->weight, dy),
                               compute_gradient(at::prelu(x, slopes), slopes, dy)) < 1e-12);
}

TEST_CASE("a wrong tensor or axis is an error that names it") {
  const actfn::Gelu<float> gelu;
  CHECK_THROWS_WITH(forward(gelu, make_random_tensor({2})),
                    "actfn::Gelu: needs a strided tensor of dtype Float on the CPU, got Strided "
                    "Double on cpu");
  CHECK_THROWS_WITH(forward(gelu, torch::empty({2}, at::kMeta)), ContainsSubstring("on meta"));
  CHECK_THROWS_WITH(forward(gelu, torch::eye(2).to_sparse()), ContainsSubstring("got Sparse"));
  CHECK_THROWS_WITH(forward(gelu, Tensor()), ContainsSubstring("undefined"));
  CHECK_THROWS_WITH(forward(actfn::Softmax<double>(), make_random_tensor({2, 2}), 2),
                    "actfn::Softmax: the axis must lie in [-2, 2), got 2");
  CHECK_THROWS_WITH(forward(prelu, make_random_tensor({2, 4}), 1),
                    ContainsSubstring("3 slopes for 4"));
  CHECK_THROWS_WITH(forward(prelu, make_random_tensor({2, 0}), 1),
                    ContainsSubstring("3 slopes for 0"));
}

TEST_CASE("an unsupported gradient throws instead of returning zero") {
  const Tensor x = make_random_tensor({6}).requires_grad_();
  const Tensor g = make_random_tensor({6});
  const Tensor second =
      compute_gradient(compute_gradient(forward(actfn::Tanh<double>(), x), x, g), x, g);
  CHECK_THROWS_WITH(compute_gradient(second, x, g), ContainsSubstring("no third derivative"));
  const Tensor cubed = forward(actfn::Activation<Cube, double>(Cube{2}), x);
  CHECK_THROWS_WITH(compute_gradient(compute_gradient(cubed, x, g), x, g),
                    ContainsSubstring("second_derivative"));

  Module swish(actfn::Swish<double>(1.7));
  const Tensor dx = compute_gradient(swish(x), x, g);
  const Tensor d_weight = compute_gradient(swish(x), swish->weight, g);
  const auto expected_message = ContainsSubstring("no second derivatives by a learnable parameter");
  CHECK_THROWS_WITH(compute_gradient(dx, swish->weight, g), expected_message);
  CHECK_THROWS_WITH(compute_gradient(d_weight, swish->weight, {}), expected_message);
  CHECK_THROWS_WITH(compute_gradient(d_weight, x, {}), expected_message);
  check_finite_differences([&](const Tensor& in) { return swish(in); });
  swish->weight.set_requires_grad(false);
  CHECK_NOTHROW(compute_gradient(swish(x), x, g).square().sum().backward());
}

TEST_CASE("a module starts as its functor, and its weight's gradient matches finite differences") {
  torch::manual_seed(5);
  const auto check_module = [](const auto& f, auto... axis) {
    Module module(f, axis...);
    INFO(module->name());
    const Tensor x = make_random_tensor({40, 3}).t().contiguous().t();
    const Tensor dy = make_random_tensor({40, 3});
    CHECK(module(x).equal(forward(f, x, axis...)));
    REQUIRE(module->parameters().size() == 1);
    module->weight.detach().add_(0.05 * make_random_tensor(module->weight.sizes()));
    CHECK(module(x).equal(forward(module->functor(), x, axis...)));
    CHECK(compute_relative_error(compute_gradient(module(x), module->weight, dy),
                                 compute_finite_differences([&] { return (module(x) * dy).sum(); },
                                                            module->weight)) < 1e-6);
  };
  check_module(actfn::Sptlu<double>(0.7, 1.1, 2.9));
  check_module(actfn::SinglePeaked<actfn::Elu<double>>(actfn::Elu<double>(0.3)));
  check_module(actfn::Swish<double>(1.7));
  check_module(actfn::LeakyRelu<double>(0.2));
  check_module(actfn::Mpelu<double>(0.6, 1.3));
  check_module(actfn::Srelu<double>(-1, 0.2, 1, 0.5));
  check_module(actfn::Activation<Cube, double>(Cube{2}));
  check_module(prelu, 1);
  CHECK(Module(actfn::Elu<double>(0.3))->parameters().empty());
}

TEST_CASE("no step of an optimiser makes a module's parameters invalid") {
  torch::manual_seed(6);
  const auto check_module = [](const auto& f, at::ScalarType type) {
    for (const double rate : {1.0, 30.0, 1e6, 1e38, std::numeric_limits<double>::infinity()}) {
      Module module(f);
      torch::optim::SGD optimiser(module->parameters(), 1);
      for (int step = 0; step < 20; ++step) {
        module->weight.mutable_grad() = make_random_tensor(module->weight.sizes(), type) * rate;
        optimiser.step();
        // The functor's constructor checks its rule.
        REQUIRE(module(make_random_tensor({50}, type)).isfinite().all().template item<bool>());
      }
    }
  };
  check_module(actfn::Sptlu<float>(), at::kFloat);
  check_module(actfn::Sptlu<float>(1, std::nextafter(1.0F, 2.0F), 1.000001F), at::kFloat);
  check_module(actfn::Sptlu<float>(1e-44F, 1e30F, 3e38F), at::kFloat);
  check_module(actfn::Mpelu<double>(), at::kDouble);

  Module crossed(actfn::Srelu<double>(-1, 0.2, 1, 0.5));
  crossed->weight.detach()[2].fill_(-3);
  CHECK(crossed->functor().parameters() == std::array{-1.0, 0.2, -1.0, 0.5});
}

TEST_CASE("modules train in a Sequential, and clone, print, save and load") {
  torch::manual_seed(7);
  const torch::Tensor x = torch::randn({32, 4}, torch::requires_grad());
  const torch::Tensor y = actfn::libtorch::forward(actfn::Gelu<float>(), x);
  const torch::Tensor p = actfn::libtorch::forward(actfn::Softmax<float>(), y, /*axis=*/1);
  p.square().sum().backward();
  CHECK(compute_relative_error(p, at::softmax(at::gelu(x), 1)) < 1e-6);
  CHECK(x.grad().defined());

  const auto make_network = [](float alpha) {
    using actfn::libtorch::Module;
    torch::nn::Sequential network(
        torch::nn::Linear(4, 16), Module(actfn::Sptlu<float>(alpha, 2, 2.75)),
        torch::nn::Linear(16, 4), Module(actfn::Softmax<float>(), /*axis=*/1));
    return network;
  };
  torch::nn::Sequential network = make_network(0.5F);
  CHECK_THAT(c10::str(network), ContainsSubstring("(1): actfn::Sptlu(0.5, 2, 2.75)\n") &&
                                    ContainsSubstring("(3): actfn::Softmax(1, axis=1)\n"));
  torch::nn::Sequential copy(
      std::dynamic_pointer_cast<torch::nn::SequentialImpl>(network->clone()));
  const Tensor untrained = network->forward(x);

  const auto compute_loss = [&] { return (network->forward(x) - p.detach()).square().sum(); };
  const auto first_loss = compute_loss().item<double>();
  torch::optim::SGD optimiser(network->parameters(), 0.05);
  for (int step = 0; step < 100; ++step) {
    optimiser.zero_grad();
    compute_loss().backward();
    optimiser.step();
  }
  CHECK(compute_loss().item<double>() < first_loss / 2);
  CHECK_THAT(c10::str(network), !ContainsSubstring("Sptlu(0.5,"));
  CHECK(copy->forward(x).equal(untrained));
  copy = std::dynamic_pointer_cast<torch::nn::SequentialImpl>(network->clone());
  CHECK(copy->forward(x).equal(network->forward(x)));

  std::stringstream file;
  torch::save(network, file);
  torch::nn::Sequential loaded = make_network(1.5F);
  torch::load(loaded, file);
  CHECK(loaded->forward(x).equal(network->forward(x)));
}

TEST_CASE("a module preserves the members of a kernel that it does not learn") {
  const auto check_module = [](const auto& f) {
    const Tensor x = torch::tensor({0.25, 2.4}, at::kDouble);
    Module module(f);
    CHECK(module(x).equal(torch::tensor({0.5, 1.0}, at::kDouble)));
    CHECK(compute_gradient(module(x).sum(), module->weight, {}).template item<double>() == 0.25);

    module->weight.detach().fill_(3);
    const Tensor expected = torch::tensor({0.75, 1.0}, at::kDouble);
    CHECK(module(x).equal(expected));
    CHECK(module->functor().formula().cap == 1);
    using Impl = typename decltype(module)::ContainedType;
    CHECK(std::dynamic_pointer_cast<Impl>(module->clone())->forward(x).equal(expected));
  };
  check_module(actfn::Activation<CappedLinear, double>({/*slope=*/2, /*cap=*/1}));
  check_module(CappedLinearFunctor(/*slope=*/2, /*cap=*/1));
}

TEST_CASE("a module rejects a functor whose constructor does not restore its parameters") {
  CHECK_THROWS_WITH(Module(PercentCube(50)),
                    ContainsSubstring("parameters()[0] from 0.5 to 0.005") &&
                        ContainsSubstring("with_parameters"));
}

TEST_CASE("a module accepts a class derived from a built-in functor") {
  struct DerivedSptlu : actfn::Sptlu<double> {
    using Sptlu::Sptlu;
  };
  Module module(DerivedSptlu(1, 2, 4));
  CHECK(module(torch::tensor({3.0}, at::kDouble)).item<double>() == 0.5);
}

TEST_CASE("a forward-mode tangent on any argument throws") {
  const auto expected_message = ContainsSubstring("has a forward-mode tangent");
  const ForwardModeScope forward_mode;
  const Tensor x = make_random_tensor({2, 3}).requires_grad_();
  const Tensor dual = make_random_tensor({2, 3});
  forward_mode.set_tangent(dual);

  Module swish(actfn::Swish<double>(1.7));
  for (const Function& f :
       {bind_functor(actfn::Sigmoid<double>()), bind_functor(actfn::Softmax<double>(), 1),
        bind_functor(prelu, 1), Function([&](const Tensor& input) { return swish(input); })}) {
    CHECK_THROWS_WITH(f(dual), expected_message);
    for (const bool create_graph : {false, true}) {
      CHECK_THROWS_WITH(torch::autograd::grad({(f(x) * dual).sum()}, {x}, {}, true, create_graph),
                        expected_message);
    }
    const Tensor dx = compute_gradient(f(x), x, at::ones_like(x));
    CHECK_THROWS_WITH(torch::autograd::grad({dx}, {x}, {dual}), expected_message);
  }
  CHECK_THROWS_WITH(torch::autograd::grad({swish(x)}, {swish->weight}, {dual}), expected_message);

  for (const bool is_frozen : {false, true}) {
    for (const bool on_buffer : {false, true}) {
      Module sptlu(actfn::Sptlu<double>{});
      sptlu->weight.set_requires_grad(!is_frozen);
      forward_mode.set_tangent(on_buffer ? sptlu->start : sptlu->weight);
      CHECK_THROWS_WITH(sptlu(x.detach()), expected_message);
      const torch::NoGradGuard no_gradients;
      CHECK_THROWS_WITH(sptlu(x), expected_message);
    }
  }
}

TEST_CASE("tracing a forward or a backward call throws") {
  const auto trace_function = [](const Function& f) {
    const auto run_stack = [&](const torch::jit::Stack& inputs) {
      return torch::jit::Stack{f(inputs[0].toTensor())};
    };
    torch::jit::tracer::trace({make_random_tensor({3})}, run_stack,
                              [](const Tensor&) { return std::string(); });
  };
  const auto expected_message = ContainsSubstring("cannot be traced");
  const Function sigmoid = bind_functor(actfn::Sigmoid<double>());
  Module swish(actfn::Swish<double>(1.7));
  swish->weight.set_requires_grad(false);
  CHECK_THROWS_WITH(trace_function(sigmoid), expected_message);
  CHECK_THROWS_WITH(trace_function([&](const Tensor& x) { return swish(x); }), expected_message);

  const Tensor x = make_random_tensor({3}).requires_grad_();
  const Tensor y = sigmoid(x);
  const auto run_backward = [&](const Tensor& dy) {
    return torch::autograd::grad({y}, {x}, {dy})[0];
  };
  CHECK_THROWS_WITH(trace_function(run_backward), expected_message);
  CHECK(sigmoid(x).equal(y));
}

TEST_CASE("a tensor wrapped by a program transformation throws") {
  const actfn::Sigmoid<double> sigmoid;
  const Tensor x = make_random_tensor({2, 3});
  const auto expected_message = ContainsSubstring("x is a wrapper tensor");
  CHECK_THROWS_WITH(forward(sigmoid, at::functionalization::impl::to_functional_tensor(x)),
                    expected_message);
  CHECK_THROWS_WITH(forward(sigmoid, at::addBatchDim(x, /*level=*/1, /*dim=*/0)), expected_message);
}

TEST_CASE("a module on another device prints, and throws before it reads its weight") {
  const auto check_module = [](auto module, const std::string& expected_text) {
    const Tensor x = make_random_tensor({2, 3});
    // `Module::to` cannot move a parameter to this device.
    module->weight = module->weight.to(at::kMeta);
    if (module->start.defined()) module->start = module->start.to(at::kMeta);
    CHECK(c10::str(module) == expected_text);
    CHECK_THROWS_WITH(module(x.to(at::kMeta)),
                      ContainsSubstring("on the CPU, got Strided Double on meta"));
    CHECK_THROWS_AS(module(x), std::invalid_argument);
    CHECK_THROWS_WITH(module(x), ContainsSubstring("weight must be on the CPU, got meta"));
    CHECK_THROWS_WITH(module->functor(), ContainsSubstring("weight must be on the CPU, got meta"));
  };
  check_module(Module(actfn::Swish<double>(1.7)), "actfn::Swish(device=meta)");
  check_module(Module(actfn::Sptlu<double>()), "actfn::Sptlu(device=meta)");
  check_module(Module(prelu, 1), "actfn::Prelu(device=meta, axis=1)");
}

TEST_CASE("a module prints a weight that its functor rejects") {
  Module swish(actfn::Swish<double>(1.7));
  swish->weight.detach().fill_(std::numeric_limits<double>::infinity());
  CHECK(c10::str(swish) == "actfn::Swish(inf)");
}

TEST_CASE("modules saved by version 0.2 load with their learned parameters") {
  torch::nn::Sequential network(Module(actfn::Sptlu<double>{}), Module(actfn::Mpelu<double>{}),
                                Module(actfn::Swish<double>()), Module(prelu, 1),
                                Module(actfn::Activation<Cube, double>(Cube{1})));
  torch::load(network, ACTFN_LIBTORCH_TEST_DATA "/modules-0.2.pt");
  CHECK_THAT(c10::str(network), ContainsSubstring("actfn::Sptlu(2, 4, 8)") &&
                                    ContainsSubstring("actfn::Mpelu(1, 3)") &&
                                    ContainsSubstring("actfn::Swish(0.75)") &&
                                    ContainsSubstring("actfn::Prelu(0.25, 0.5, 1.5, axis=1)") &&
                                    ContainsSubstring("actfn::Activation(-2)"));
  const Tensor y = network->forward(torch::full({1, 3}, 7.0, at::kDouble));
  const double expected = -2 * std::pow(0.5 / (1 + std::exp(-0.75 * 0.5)), 3);
  CHECK(compute_relative_error(y, at::full_like(y, expected)) < 1e-13);
}
